/* The loop from marks to models: retraining, promotion and rollback. */
#include <pthread.h>

#include "console/api/commands.h"
#include "console/api/handlers.h"
#include "console/folder.h"
#include "console/retrain/retrain.h"

enum { NEWEST_CANDIDATES = 5 };

#define CANDIDATES                                                                                                     \
    "SELECT number, 'candidate ' || number AS name, made AS 'made:time', made_by, base, report AS 'report:json'"       \
    " FROM candidates WHERE "
/* The sets that run on some sensor for all its traffic, with how many run each. */
#define RUNNING                                                                                                        \
    "(SELECT (SELECT value ->> 'name' FROM json_each(installed) WHERE value -> 'vertical' ISNULL ORDER BY key DESC)"   \
    " AS running, count(*) AS n FROM sensors GROUP BY 1)"

static const char *folder_of(struct fog_call *call, json_int_t candidate)
{
    return json_string_value(fog_db_hold(call->db, json_sprintf("%s/candidate-%lld", call->site->folder, candidate)));
}

static json_t *find_candidate(struct fog_call *call, json_int_t number)
{
    json_t *candidate = fog_db_row(call->db, CANDIDATES "number = ?", "I", number);
    json_object_set_new(candidate, "folder", json_string(folder_of(call, number)));
    return candidate ? candidate : fog_refuse(call, 404, "There is no candidate %lld.", number);
}

/* The candidate that most sensors run, or 0 for the models of the configuration. */
static json_int_t current_candidate(struct fog_call *call)
{
    return fog_db_number(call->db,
                         "SELECT number FROM " RUNNING " LEFT JOIN candidates ON running = 'candidate ' || number"
                         " ORDER BY n DESC, number DESC LIMIT 1",
                         "");
}

json_t *fog_api_models(struct fog_call *call)
{
    json_t *candidates = fog_db_run(call->db,
                                    CANDIDATES "number > (SELECT max(number) FROM candidates) - ?"
                                               " OR 'candidate ' || number IN (SELECT running FROM " RUNNING ")"
                                               " ORDER BY number DESC",
                                    "i", NEWEST_CANDIDATES);
    json_t *marks = fog_db_row(call->db,
                               "SELECT count(*) FILTER (WHERE mark = 'true') AS 'true',"
                               " count(*) FILTER (WHERE mark = 'false') AS 'false',"
                               " count(*) FILTER (WHERE mark = 'other') AS other FROM incidents WHERE mark IS NOT NULL",
                               "");
    json_t *sensors = fog_db_run(call->db,
                                 "SELECT name, installed AS 'installed:json', models AS 'models:json',"
                                 " (SELECT json_group_array(verb) FROM commands WHERE sensor = name"
                                 "  AND state = 'pending' AND verb IN ('install', 'rollback')) AS 'pending:json'"
                                 " FROM sensors ORDER BY name",
                                 "");
    json_t *original =
        fog_db_row(call->db, "SELECT value AS ':merge' FROM facts WHERE name = 'scores' AND value NOTNULL", "");
    return fog_pack(call, "{sO? sO? sO sO}", "marks", marks, "original", original, "candidates", candidates, "sensors",
                    sensors);
}

static json_t *retrain(struct fog_call *call, json_int_t base)
{
    const struct fog_console_settings *settings = call->site->settings;
    json_int_t number = fog_db_number(call->db, "SELECT max(number) FROM candidates", "") + 1;
    struct fog_retraining retraining = {
        .marks = fog_db_run(call->db,
                            "SELECT json AS 'alert:json', iif(mark = 'false', 'benign', ifnull(marked_kind, kind))"
                            " AS label FROM incidents JOIN records USING (number) WHERE mark IS NOT NULL"
                            " ORDER BY marked_at",
                            ""),
        .current_folder = base ? folder_of(call, base) : NULL,
        .models = settings->models,
        .n_models = settings->n_models,
        .reference = settings->reference,
        .folder = folder_of(call, number),
    };
    if (!json_array_size(retraining.marks)) {
        return fog_refuse(call, 409, "There is nothing to learn from yet. Mark some incidents first.");
    }
    fog_folder_remove(retraining.folder); /* A crash may have left it. */
    struct fog_error err;
    const json_t *report = fog_db_hold(call->db, fog_retrain(&retraining, &err));
    if (!report) {
        return fog_refuse(call, 422, "Retraining failed: %s.", err.message);
    }
    fog_db_run(call->db, "INSERT INTO candidates VALUES (?, unixepoch(), ?, nullif(?, 0), ?)", "IsIO", number,
               call->user, base, report);
    size_t n_marks = json_array_size(retraining.marks);
    fog_call_log(call, "retrain", 0, "built candidate %lld from %zu mark%s", number, n_marks, n_marks == 1 ? "" : "s");
    return fog_call_commit(call) ? find_candidate(call, number) : NULL;
}

json_t *fog_api_retrain(struct fog_call *call)
{
    static pthread_mutex_t busy = PTHREAD_MUTEX_INITIALIZER;
    json_int_t base = current_candidate(call);
    if (!fog_call_read(call, "{\"base\"}", "{s?I}", "base", &base) || (base && !find_candidate(call, base))) {
        return NULL;
    }
    if (pthread_mutex_trylock(&busy) != 0) {
        return fog_refuse(call, 409, "Someone is retraining right now.");
    }
    json_t *candidate = retrain(call, base);
    pthread_mutex_unlock(&busy);
    return candidate;
}

json_t *fog_api_promote(struct fog_call *call)
{
    json_t *sensors, *candidate;
    json_int_t number;
    const char *vertical = NULL;
    int accepts = false;
    if (!fog_call_read(call, "{\"candidate\", \"sensors\", \"vertical\", \"despite_warnings\"}", "{sI so s?s s?b}",
                       "candidate", &number, "sensors", &sensors, "vertical", &vertical, "despite_warnings",
                       &accepts) ||
        !(candidate = find_candidate(call, number)) || !(sensors = fog_commands_choose(call, sensors))) {
        return NULL;
    }
    const char *warning =
        json_string_value(json_array_get(json_object_get(json_object_get(candidate, "report"), "warnings"), 0));
    if (warning && !accepts) {
        return fog_refuse(call, 409, "Promoting this candidate needs \"despite_warnings\": %s", warning);
    }
    json_int_t action = fog_call_log(call, "promote", 0, "promoted candidate %lld to %s%s%s%s", number,
                                     fog_commands_whom(call, sensors), vertical ? " for " : "",
                                     vertical ? vertical : "", warning ? ", despite its warnings" : "");
    return fog_commands_send(call, action, sensors,
                             fog_pack(call, "{ss sO ss ss*}", "do", "install", "name",
                                      json_object_get(candidate, "name"), "folder", folder_of(call, number), "vertical",
                                      vertical));
}

json_t *fog_api_rollback(struct fog_call *call)
{
    json_t *sensors;
    const char *vertical = NULL;
    if (!fog_call_read(call, "{\"sensors\", \"vertical\"}", "{so s?s}", "sensors", &sensors, "vertical", &vertical) ||
        !(sensors = fog_commands_choose(call, sensors))) {
        return NULL;
    }
    json_int_t action =
        fog_call_log(call, "rollback", 0, "rolled back the models of %s%s%s", fog_commands_whom(call, sensors),
                     vertical ? " for " : "", vertical ? vertical : "");
    return fog_commands_send(call, action, sensors, fog_pack(call, "{ss ss*}", "do", "rollback", "vertical", vertical));
}
