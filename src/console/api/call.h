/* One call of the API, and what its handlers share. */
#pragma once

#include "console/access/throttle.h"
#include "console/console.h"
#include "console/data/db.h"
#include "console/link/link.h"
#include "wire/http.h"

/* What lasts from call to call. */
struct fog_site {
    const struct fog_console_settings *settings;
    const char *folder;
    struct fog_link *link; /* NULL when the console shows captures. */
    struct fog_throttle *throttle;
    int port;
};

struct fog_call {
    const struct fog_site *site;
    struct fog_db *db;
    const struct fog_http_request *request;
    struct fog_http_reply *reply;
    const char *part; /* What the route's '*' stands for. */
    json_t *query;    /* An object of the arguments that are not empty. */
    json_t *body;     /* An object. */

    const json_t *login; /* From fog_secret_find(), or NULL. */
    const char *user;
    const char *session; /* Its secret; NULL for a token. */
    bool is_analyst;
    char error[1024];
};

/* Returns the answer, which lasts as long as the unit of work; or NULL if it has filled the reply or failed.  A failure
 * undoes what it wrote. */
typedef json_t *fog_handler(struct fog_call *call);

void fog_call_set_error(struct fog_call *call, unsigned status, const char *format, ...) FOG_PRINTF(3, 4);
/* For `return fog_refuse(...)`, in a handler or a test. */
#define fog_refuse(...) (fog_call_set_error(__VA_ARGS__), NULL)
#define fog_deny(...) (fog_call_set_error(__VA_ARGS__), false)

/* As json_pack(), but the unit of work holds the result. */
#define fog_pack(call, ...) fog_db_hold((call)->db, json_pack(__VA_ARGS__))

/* Reads the body by a format of json_unpack().  'expected' describes it to a caller who got it wrong. */
bool fog_call_read(struct fog_call *call, const char *expected, const char *format, ...);
/* Leaves '*number' alone if the argument is missing. */
bool fog_call_number(struct fog_call *call, const char *name, json_int_t least, json_int_t most, json_int_t *number);
/* The route's '*' as a number, or 0. */
json_int_t fog_call_part_number(const struct fog_call *call);

/* Whether a comma-separated list has exactly this name. */
bool fog_is_among(const char *list, const char *name);

enum { FOG_USUAL_PAGE = 50, FOG_LARGEST_PAGE = 1000 };

/* Reads the arguments "limit" and "offset". */
bool fog_call_page(struct fog_call *call, json_int_t *limit, json_int_t *offset);

/* Logs what the caller did, and returns the entry's number.  'incident' is 0 for none. */
json_int_t fog_call_log(struct fog_call *call, const char *action, json_int_t incident, const char *format, ...)
    FOG_PRINTF(4, 5);

/* Makes what was written so far last, whatever follows. */
bool fog_call_commit(struct fog_call *call);
