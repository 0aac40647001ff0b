#include "console/link/command.h"

#include "base/clock.h"
#include "base/file.h"
#include "detect/model_folder.h"
#include "respond/pattern.h"

/* What the operator saw when they asked for a block is soon past. */
#define BLOCK_LIFETIME (2 * FOG_MINUTE)
/* For the download, and for clocks that differ. */
#define SIGNATURE_LIFETIME (10 * FOG_MINUTE)

enum { ROOM_FOR_BODY = 1 << 16 };

static bool has_text(const json_t *command, const char *member, struct fog_error *err)
{
    return json_is_string(json_object_get(command, member)) || fog_fail(err, "the command lacks its '%s'", member);
}

static bool check_release(json_t *command, struct fog_error *err)
{
    const char *address = json_string_value(json_object_get(command, "address"));
    return (address && fog_prefix_parse(address, &(struct fog_prefix){0})) ||
           fog_fail(err, "give an address, or a range such as 203.0.113.0/24");
}

static bool check_block(json_t *command, struct fog_error *err)
{
    double seconds = json_number_value(json_object_get(command, "seconds"));
    return check_release(command, err) && ((seconds >= 1 && seconds <= fog_seconds(FOG_YEAR)) ||
                                           fog_fail(err, "a block lasts from a second to a year"));
}

static bool check_unsuppress(json_t *command, struct fog_error *err)
{
    return has_text(command, "id", err);
}

static bool check_suppress(json_t *command, struct fog_error *err)
{
    json_t *alert = json_object_get(command, "alert"), *pattern = fog_pattern_of_alert(alert, err);
    json_object_set_new(command, "pattern", pattern);
    json_object_set(command, "id", json_object_get(json_object_get(alert, "fogbell"), "id"));
    json_object_del(command, "alert");
    return pattern && check_unsuppress(command, err);
}

static bool attach_models(json_t *command, struct fog_buffer *attached, struct fog_error *err)
{
    glob_t files;
    bool ok = fog_model_folder_list(json_string_value(json_object_get(command, "folder")), &files, err);
    json_t *sizes = json_array();
    for (size_t i = 0; ok && i < files.gl_pathc; i++) {
        size_t before = attached->size;
        ok = fog_file_read(files.gl_pathv[i], FOG_LARGEST_SIGNED - ROOM_FOR_BODY, attached, err);
        json_array_append_new(sizes, json_integer((json_int_t)(attached->size - before)));
    }
    globfree(&files);
    json_object_set_new(command, "sizes", sizes);
    return ok;
}

static bool check_install(json_t *command, struct fog_error *err)
{
    struct fog_buffer attached = {0};
    bool ok =
        has_text(command, "name", err) && has_text(command, "folder", err) && attach_models(command, &attached, err);
    fog_buffer_free(&attached);
    return ok;
}

json_t *fog_command_check(const json_t *command, int64_t *lifetime, struct fog_error *err)
{
    static const struct verb {
        const char *name;
        bool (*check)(json_t *command, struct fog_error *err);
        int64_t lifetime;
    } verbs[] = {
        {"block", check_block, BLOCK_LIFETIME}, {"release", check_release, BLOCK_LIFETIME},
        {"suppress", check_suppress, 0},        {"unsuppress", check_unsuppress, 0},
        {"install", check_install, 0},          {"rollback", NULL, 0},
    };
    const char *name = json_string_value(json_object_get(command, "do"));
    for (const struct verb *verb = verbs; name && verb < verbs + FOG_COUNT(verbs); verb++) {
        if (strcmp(verb->name, name) == 0) {
            json_t *checked = json_deep_copy(command);
            *lifetime = verb->lifetime;
            if (!verb->check || verb->check(checked, err)) {
                return checked;
            }
            json_decref(checked);
            return NULL;
        }
    }
    fog_error_set(err, "there is no such command");
    return NULL;
}

bool fog_command_sign(const json_t *checked, const struct fog_command_label *label, const struct fog_signer *signer,
                      struct fog_buffer *out, struct fog_error *err)
{
    json_t *body = json_deep_copy(checked);
    struct fog_buffer attached = {0};
    bool ok = !json_is_string(json_object_get(body, "folder")) || attach_models(body, &attached, err);
    if (ok) {
        char expires[FOG_TIME_TEXT];
        fog_time_text(label->deadline ? label->deadline : fog_clock_wall() + SIGNATURE_LIFETIME, expires);
        json_object_del(body, "folder");
        json_object_update_new(body, json_pack("{ss sI ss}", "sensor", label->sensor, "serial",
                                               (json_int_t)label->serial, "expires", expires));
        fog_sign(signer, body, (struct fog_span){attached.bytes, attached.size}, out);
    }
    fog_buffer_free(&attached);
    json_decref(body);
    return ok;
}
