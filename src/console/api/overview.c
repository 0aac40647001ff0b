/* Counts of incidents, all of them from the tallies. */
#include "base/clock.h"
#include "console/api/handlers.h"

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, MOST_BARS = 60, MOST_SHOWN = 5 };

json_t *fog_api_status(struct fog_call *call)
{
    json_t *status = fog_db_row(
        call->db,
        "SELECT unixepoch() AS 'now:time', ifnull(sum(incidents), 0) AS incidents, ifnull(sum(waiting), 0) AS waiting,"
        " ifnull(sum(waiting) FILTER (WHERE severity = 1), 0) AS grave, (SELECT count(*) FROM silences) AS silent"
        " FROM tallies WHERE step = 86400",
        "");
    json_object_set_new(status, "ways", call->site->link ? fog_link_ways(call->site->link) : json_array());
    return status;
}

json_t *fog_api_choices(struct fog_call *call)
{
    return fog_db_row(call->db,
                      "SELECT json_group_array(DISTINCT kind) AS 'kinds:json',"
                      " json_group_array(DISTINCT vertical) FILTER (WHERE vertical != '') AS 'verticals:json',"
                      " (SELECT json_group_array(name) FROM sensors) AS 'sensors:json' FROM tallies WHERE step = 86400",
                      "");
}

/* From 'from' until 'to', in bars of 'width' seconds, each a whole number of the tallies' steps. */
struct span {
    json_int_t from, to, width, step;
};

static struct span span_between(json_int_t first, json_int_t last)
{
    static const int widths[] = {MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 7 * DAY};
    json_int_t width = (last - first) / MOST_BARS / DAY * DAY + DAY;
    for (size_t i = FOG_COUNT(widths); i-- > 0 && (last - first) / widths[i] < MOST_BARS;) {
        width = widths[i];
    }
    return (struct span){first / width * width, last / width * width + width, width,
                         width >= DAY    ? DAY
                         : width >= HOUR ? HOUR
                                         : MINUTE};
}

static bool read_span(struct fog_call *call, struct span *span)
{
    const char *text = fog_member_text(call->query, "span");
    json_int_t now = fog_clock_wall() / FOG_SECOND;
    int64_t length = FOG_DAY;
    if (text && strcmp(text, "all") == 0) {
        json_int_t first = fog_db_number(call->db, "SELECT min(start) FROM tallies WHERE step = 60", "");
        json_int_t last = fog_db_number(call->db, "SELECT max(start) FROM tallies WHERE step = 60", "");
        first = first ? first : now;
        *span = span_between(first, FOG_MAX(call->site->link ? now : last, first + 9 * MINUTE));
        return true;
    }
    if (text && (!fog_duration_parse(text, &length) || length < FOG_MINUTE)) {
        return fog_deny(call, 400, "'span' must be \"all\", or a time from a minute to a year, such as 24h.");
    }
    *span = span_between(now - length / FOG_SECOND + MINUTE, now);
    return true;
}

#define IN_SPAN " FROM tallies WHERE step = ?1 AND start >= ?2 AND start < ?3"

static json_t *counts_in(struct fog_call *call, struct span span)
{
    json_t *counts = fog_db_row(call->db, "SELECT ? AS 'from:time', ? AS 'to:time', ? AS bar_seconds", "III", span.from,
                                span.to, span.width);
    json_object_set(counts, "bars",
                    fog_db_run(call->db,
                               "SELECT (start - ?2) / ?4 AS bar, kind, sum(incidents) AS incidents" IN_SPAN
                               " GROUP BY 1, 2",
                               "IIII", span.step, span.from, span.to, span.width));
    json_object_set(counts, "kinds",
                    fog_db_run(call->db,
                               "SELECT kind AS name, sum(incidents) AS incidents" IN_SPAN
                               " GROUP BY 1 ORDER BY 2 DESC, 1",
                               "III", span.step, span.from, span.to));
    json_object_set(counts, "verticals",
                    fog_db_run(call->db,
                               "SELECT nullif(vertical, '') AS name, sum(incidents) AS incidents" IN_SPAN
                               " GROUP BY 1 ORDER BY 2 DESC, 1",
                               "III", span.step, span.from, span.to));
    json_object_set(counts, "groups",
                    fog_db_run(call->db,
                               "SELECT address AS attacker, sensors, incidents, last AS 'last:time' FROM attackers"
                               " WHERE sensors > 1 AND last >= ? ORDER BY sensors DESC, last DESC LIMIT ?",
                               "Ii", span.from, MOST_SHOWN));
    return counts;
}

json_t *fog_api_overview(struct fog_call *call)
{
    struct span span;
    if (!read_span(call, &span)) {
        return NULL;
    }
    json_t *overview = fog_api_status(call);
    json_object_del(overview, "now");
    json_object_update(overview, fog_db_row(call->db,
                                            "SELECT count(*) FILTER (WHERE state = 'held') AS blocks,"
                                            " count(*) FILTER (WHERE state = 'failed') AS failed_blocks,"
                                            " (SELECT count(*) FROM devices) AS devices"
                                            " FROM blocks WHERE ends > unixepoch()",
                                            ""));
    json_object_set(overview, "attention", fog_api_waiting(call, MOST_SHOWN));
    json_object_set(overview, "sensors", fog_api_sensor_list(call));
    json_object_set(overview, "span", counts_in(call, span));
    return overview;
}
