/* fogbell blocks: shows and changes the sensor's blocks. */
#include <stdio.h>
#include <unistd.h>

#include "base/phrase.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/settings.h"
#include "report/grid.h"
#include "sensor/desk.h"

#define USUAL_DURATION FOG_HOUR

static const char *text_at(const json_t *object, const char *key, const char *otherwise)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : otherwise;
}

static struct fog_phrase duration_at(const json_t *object, const char *key)
{
    return fog_phrase_duration(json_number_value(json_object_get(object, key)));
}

static void add_cell(struct fog_grid *grid, const char *text)
{
    struct fog_buffer clean = {0};
    fog_grid_left(grid, "%s", fog_text_clean(fog_span_of(text), &clean));
    fog_buffer_free(&clean);
}

static void print_list(const json_t *answer)
{
    const json_t *blocks = json_object_get(answer, "blocks"), *block;
    struct fog_grid grid = {0};
    size_t i;
    json_array_foreach (blocks, i, block) {
        if (i == 0) {
            add_cell(&grid, "ACTION");
            add_cell(&grid, "TRAFFIC");
            fog_grid_right(&grid, "LEFT");
            add_cell(&grid, "CAUSE");
            add_cell(&grid, "STATE");
            fog_grid_end_row(&grid);
        }
        add_cell(&grid, text_at(block, "action", ""));
        add_cell(&grid, text_at(block, "traffic", ""));
        fog_grid_right(&grid, "%s", duration_at(block, "seconds_left").text);
        add_cell(&grid, text_at(block, "kind", "by hand"));
        add_cell(&grid, text_at(block, "state", ""));
        if (json_object_get(block, "reason")) {
            add_cell(&grid, text_at(block, "reason", ""));
        }
        fog_grid_end_row(&grid);
    }
    if (json_array_size(blocks)) {
        fog_grid_print(&grid, stdout);
    } else {
        puts("No blocks.");
    }
    if (json_number_value(json_object_get(answer, "paused_seconds")) > 0) {
        printf("Blocking is paused for another %s.\n", duration_at(answer, "paused_seconds").text);
    }
    if (!text_at(answer, "enforcer", NULL)) {
        puts("Blocks are only recorded: the sensor enforces them when it runs with --block.");
    }
}

/* Returns CLI_RUN and the request, or the exit status. */
static int read_request(const struct cli_syntax *syntax, const struct cli_list *operands, const char *time, bool limits,
                        json_t **request)
{
    const char *verb = operands->count ? operands->items[0] : "list";
    bool has_address = fog_text_listed("add,remove", verb), has_time = fog_text_listed("add,pause", verb);
    if (strspn(verb, "abcdefghijklmnopqrstuvwxyz") < strlen(verb) ||
        !fog_text_listed("list,add,remove,pause,resume", verb)) {
        return cli_usage_error(syntax, "expected list, add, remove, pause or resume, not '%s'", verb);
    }
    size_t used = 1 + has_address;
    struct fog_prefix prefix;
    if (has_address && (operands->count < used || !fog_prefix_parse(operands->items[1], &prefix))) {
        return cli_usage_error(syntax, "%s takes an address such as 203.0.113.9, 203.0.113.0/24 or 2001:db8::/64",
                               verb);
    }
    if (has_time && !time && operands->count > used) {
        time = operands->items[used++];
    }
    if (operands->count > used || (time && !has_time)) {
        return cli_usage_error(syntax, "%s does not take '%s'", verb,
                               operands->count > used ? operands->items[used] : "--for");
    }
    if (limits && strcmp(verb, "add") != 0) {
        return cli_usage_error(syntax, "only add takes --limit");
    }
    int64_t duration = has_time ? USUAL_DURATION : 0;
    if (time && !fog_duration_parse(time, &duration)) {
        return cli_usage_error(syntax, "expected a time of up to a year, such as 90s, 10m, 2h or 7d, not '%s'", time);
    }
    *request = json_pack("{ss ss* sf sb}", "do", strcmp(verb, "resume") == 0 ? "pause" : verb, "address",
                         has_address ? operands->items[1] : NULL, "seconds", fog_seconds(duration), "limit", limits);
    return CLI_RUN;
}

static int carry_out(const struct fog_config_origin *origin, struct fog_config *config, json_t *request, bool json)
{
    struct fog_error err;
    json_t *answer = fog_desk_ask(origin, config, request, &err);
    if (!answer) {
        return cli_fail(&err);
    }
    if (json) {
        json_dumpf(answer, stdout, JSON_COMPACT);
        putchar('\n');
    } else {
        print_list(answer);
    }
    json_decref(answer);
    return CLI_OK;
}

int cli_blocks(int argc, char **argv)
{
    const char *state = NULL, *path = NULL, *time = NULL;
    bool limits = false;
    const struct cli_syntax syntax = {
        .name = "blocks",
        .operands = "[list | add ADDRESS [TIME] | remove ADDRESS | pause [TIME] | resume]",
        .description = "Shows the sensor's blocks, each with its state in the firewall or switch, or changes them.\n"
                       "ADDRESS can be a range.  TIME is like 90s, 10m or 7d, and 1h by default.  A pause lifts all\n"
                       "blocks until it ends.  The sensor need not be running.",
        .most_operands = 3,
        .options =
            (struct cli_option[]){
                {"state", 0, "DIR", "the sensor's state folder (default: /var/lib/fogbell)", .text = &state},
                {"config", 'c', "FILE", "its configuration (default: " FOG_USUAL_CONFIG ")", .text = &path},
                {"for", 0, "TIME", "the same as TIME", .text = &time},
                {"limit", 0, NULL, "with add: slow the source down and keep its connections", .flag = &limits},
                {0},
            },
    };
    struct cli_common common;
    json_t *request = NULL;
    int status = cli_parse(&syntax, argc, argv, &common);
    if (status != CLI_RUN || (status = read_request(&syntax, &common.operands, time, limits, &request)) != CLI_RUN) {
        return status;
    }

    struct cli_settings settings = {0};
    struct fog_config *config;
    cli_settings_add(&settings, "--state", "sensor", "state", state);
    status = cli_settings_load(&settings, &syntax, path, false, &config);
    if (status == CLI_RUN) {
        fog_on_note(NULL); /* The list says it all. */
        status = carry_out(&settings.origin, config, request, common.json);
    }
    fog_config_free(config);
    cli_settings_free(&settings);
    json_decref(request);
    return status;
}
