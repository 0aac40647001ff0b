/* Listing, exporting and reading incidents. */
#include "console/data/incidents.h"

#include "base/clock.h"
#include "console/api/csv.h"
#include "console/api/handlers.h"
#include "console/data/search.h"

/* A list looks at no more matches than this, to count them and to fold groups. */
enum { MOST_MATCHES = FOG_LARGEST_PAGE };

static bool read_time(struct fog_call *call, const char *name, json_int_t *number)
{
    const char *text = fog_member_text(call->query, name);
    int64_t time;
    if (text && !fog_time_parse(text, &time)) {
        return fog_deny(call, 400, "'%s' must be a time such as 2026-03-01T10:00:00Z.", name);
    }
    *number = text ? time / FOG_SECOND * FOG_NUMBERS_A_SECOND : *number;
    return true;
}

static bool check_choice(struct fog_call *call, const char *name, const char *choices)
{
    const char *value = fog_member_text(call->query, name);
    return !value || fog_is_among(choices, value) || fog_deny(call, 400, "'%s' is one of: %s.", name, choices);
}

static bool read_search(struct fog_call *call, struct fog_search *search)
{
    json_t *filters = fog_pack(call, "{}");
    *search = (struct fog_search){filters, fog_member_text(call->query, "q"), .before = INT64_MAX};
    for (void *at = json_object_iter(call->query); at; at = json_object_iter_next(call->query, at)) {
        const char *name = json_object_iter_key(at), *value = json_string_value(json_object_iter_value(at));
        char usual[FOG_ADDRESS_TEXT];
        struct fog_address address;
        if (fog_is_among("attacker,address", name) && fog_address_parse(value, &address)) {
            value = fog_address_text(&address, usual);
        }
        if (fog_is_among(FOG_FILTERS, name)) {
            json_object_set_new(filters, name, json_string(value));
        }
    }
    if (fog_search_count_words(search->words) > FOG_MOST_SEARCH_WORDS) {
        return fog_deny(call, 400, "A search takes at most %d words.", FOG_MOST_SEARCH_WORDS);
    }
    return check_choice(call, "severity", "1, 2, 3") && check_choice(call, "state", "open, closed") &&
           check_choice(call, "status", "waiting, acknowledged") && check_choice(call, "blocked", "yes, no") &&
           check_choice(call, "mark", "true, false, other, none") && check_choice(call, "fold", "yes, no") &&
           read_time(call, "from", &search->from) && read_time(call, "to", &search->before);
}

/* Adds matches to 'page' until it has 'limit', and returns how many it used.  With 'folds', an object, the older
 * incidents of a fold go into the "folded" of its newest. */
static size_t fill_page(struct fog_call *call, json_t *page, const json_t *matches, size_t limit, json_t *folds)
{
    size_t used = 0;
    for (; used < FOG_MIN(json_array_size(matches), MOST_MATCHES); used++) {
        const json_t *match = json_array_get(matches, used);
        const char *fold = folds ? fog_member_text(match, "fold") : NULL;
        json_t *folded = json_object_get(folds, fold);
        if (folded) {
            json_array_append(folded, json_object_get(match, "number"));
            continue;
        }
        if (json_array_size(page) == limit) {
            break;
        }
        json_t *incident = fog_incident_summary(call->db, fog_member_integer(match, "number"));
        json_array_append(page, incident);
        if (fold) {
            json_object_set_new(folds, fold, folded = json_array());
            json_object_set(incident, "folded", folded);
        }
    }
    return used;
}

json_t *fog_api_incidents(struct fog_call *call)
{
    struct fog_search search;
    json_int_t limit = FOG_USUAL_PAGE, before = INT64_MAX;
    if (!read_search(call, &search) || !fog_call_number(call, "limit", 1, FOG_LARGEST_PAGE, &limit) ||
        !fog_call_number(call, "before", 0, INT64_MAX, &before)) {
        return NULL;
    }
    search.before = FOG_MIN(search.before, before);
    const char *fold = fog_member_text(call->query, "fold");
    json_t *page = fog_pack(call, "[]"), *matches = fog_search_run(call->db, &search, MOST_MATCHES + 1);
    size_t count = json_array_size(matches);
    size_t used = fill_page(call, page, matches, (size_t)limit, fold && *fold == 'y' ? fog_pack(call, "{}") : NULL);
    return fog_pack(call, "{sO sI sb sO?}", "incidents", page, "count", (json_int_t)FOG_MIN(count, MOST_MATCHES),
                    "count_is_exact", count <= MOST_MATCHES, "next",
                    used < count ? json_object_get(json_array_get(matches, used - 1), "number") : NULL);
}

json_t *fog_api_waiting(struct fog_call *call, size_t most)
{
    json_t *page = fog_pack(call, "[]"), *folds = fog_pack(call, "{}");
    for (char severity[] = "1"; *severity <= '3'; severity[0]++) {
        struct fog_search search = {fog_pack(call, "{ss ss}", "status", "waiting", "severity", severity),
                                    .before = INT64_MAX};
        fill_page(call, page, fog_search_run(call->db, &search, MOST_MATCHES), most, folds);
    }
    return page;
}

json_t *fog_api_incidents_csv(struct fog_call *call)
{
    static const char columns[] = "first,last,sensor,vertical,kind,severity,state,attackers,attacker_count,victims,"
                                  "victim_count,proto,dest_port,device.name,device.mac,flows,packets,bytes,confidence,"
                                  "reasons,block.enforced,acknowledged_by,mark,marked_kind,marked_by,id";
    struct fog_search search;
    if (!read_search(call, &search)) {
        return NULL;
    }
    const json_t *matches = fog_search_run(call->db, &search, FOG_MOST_CSV_ROWS + 1);
    if (!fog_csv_begin(call, "incidents", columns, json_array_size(matches))) {
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(matches); i++) {
        size_t held = fog_db_count_held(call->db);
        const json_t *incident = fog_incident_get(call->db, fog_member_integer(json_array_get(matches, i), "number"));
        if (incident) {
            fog_csv_add_row(call, columns, incident);
        }
        fog_db_let_go(call->db, held);
    }
    return NULL;
}

json_t *fog_api_incident(struct fog_call *call)
{
    json_int_t number = fog_call_part_number(call);
    json_t *incident = fog_incident_get(call->db, number);
    if (!incident) {
        return fog_refuse(call, 404, "There is no such incident. It may have passed the retention limit.");
    }
    const char *sensor = fog_member_text(incident, "sensor");
    json_object_set(incident, "history", fog_api_history(call, number));
    json_object_set(incident, "blocks",
                    fog_db_run(call->db,
                               "SELECT sensor, ends AS 'ends:time', json AS ':merge' FROM blocks"
                               " WHERE sensor = ? AND +ends > unixepoch() AND (traffic = ?"
                               "  OR json ->> 'source' IN (SELECT value FROM json_each(?)))",
                               "ss?O?", sensor, fog_member_text(json_object_get(incident, "block"), "traffic"),
                               json_object_get(incident, "attackers")));
    json_object_update(incident, fog_db_row(call->db,
                                            "SELECT EXISTS (SELECT 1 FROM suppressions WHERE sensor = ? AND id = ?)"
                                            " AS 'quieted:bool'",
                                            "ss", sensor, fog_member_text(incident, "id")));
    return incident;
}
