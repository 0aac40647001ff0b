/* Standard output and error, for a daemon that must go on whether or not anyone reads them. */
#pragma once

#include "base/text.h"

/* Makes writes to a pipe or terminal fail where they would wait.  Other programs that share it are not affected. */
void fog_stream_never_wait(int descriptor);
/* Takes what it writes off 'text'.  Fails with errno EAGAIN once the reader has taken nothing for 'patience'. */
bool fog_stream_write(int descriptor, struct fog_span *text, int64_t patience);
