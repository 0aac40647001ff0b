/* Serves the pages and the API. */
#pragma once

#include "console/api/call.h"

struct fog_server;

/* 'site' must outlast it, and gets its port. */
struct fog_server *fog_server_open(struct fog_site *site, const char *database, struct fog_error *err);
void fog_server_close(struct fog_server *server);
