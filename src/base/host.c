#include "base/host.h"

_Thread_local struct fog_host *fog_host;
