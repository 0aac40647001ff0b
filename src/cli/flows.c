/* fogbell flows: the flows of captures and flow logs, as CSV or EVE. */
#include <errno.h>
#include <stdio.h>

#include "cli/anonymizing.h"
#include "cli/commands.h"
#include "report/totals.h"
#include "traffic/export/activity_csv.h"
#include "traffic/export/record.h"
#include "traffic/labels/labeller.h"

enum { WRITE_SIZE = 64 << 10 };

struct output {
    bool json;
    struct fog_activity_csv *activity; /* Set when those rows are wanted, and not flows. */
    struct fog_labeller *labeller;     /* These two are optional. */
    struct fog_anonymizer *anonymizer;
    uint64_t community_seed;
    struct fog_buffer lines;
    int failure; /* An errno. */
};

static void write_lines(struct output *output)
{
    if (output->lines.size &&
        (!fwrite(output->lines.bytes, output->lines.size, 1, fog_stdout()) || fflush(fog_stdout()) != 0)) {
        output->failure = errno;
    }
    output->lines.size = 0;
}

static void end_row(struct output *output, const char *label)
{
    if (output->labeller) {
        fog_buffer_add_char(&output->lines, ',');
        fog_text_add_csv(&output->lines, label);
    }
    fog_buffer_add_char(&output->lines, '\n');
}

static void add_flow(void *context, const struct fog_flow *flow, const struct fog_flow_detail *detail)
{
    struct output *output = context;
    const char *label = output->labeller ? fog_label_flow(output->labeller, flow) : "";
    if (!label) {
        return;
    }
    struct fog_flow anonymous;
    if (output->anonymizer) {
        anonymous = *flow;
        for (int side = FOG_CLIENT; side <= FOG_SERVER; side++) {
            anonymous.tuple.address[side] = fog_anonymize_address(output->anonymizer, &flow->tuple.address[side]);
        }
        anonymous.mac = (struct fog_mac){0};
        flow = &anonymous;
    }
    if (output->json) {
        fog_export_eve(&output->lines, flow, (uint16_t)output->community_seed);
    } else {
        fog_export_csv(&output->lines, flow, detail, (uint16_t)output->community_seed);
        end_row(output, label);
    }
    if (output->lines.size >= WRITE_SIZE) {
        write_lines(output);
    }
}

static void add_activity(void *context, struct fog_activity_row *rows, size_t count)
{
    struct output *output = context;
    for (size_t i = 0; i < count; i++) {
        const char *label = output->labeller ? fog_label_activity(output->labeller, &rows[i]) : "";
        if (label) {
            fog_activity_csv_row(output->activity, &rows[i], &output->lines);
            end_row(output, label);
        }
    }
}

static bool keep_writing(void *context)
{
    struct output *output = context;
    write_lines(output);
    return !output->failure;
}

/* The flows before a fault in the input are written all the same. */
static bool write_flows(struct fog_inputs *inputs, size_t budget, struct output *output, struct fog_error *err)
{
    struct fog_flow_reader reader = {.context = output, .end = add_flow};
    struct fog_activity *activity = NULL;
    if (output->activity) {
        activity = fog_activity_new(FOG_ACTIVITY_BUDGET, add_activity, output);
        reader = fog_activity_reader(activity);
        fog_activity_csv_header(output->activity, &output->lines);
        end_row(output, "label");
    } else if (!output->json) {
        fog_export_csv_header(&output->lines);
        end_row(output, "label");
    }
    struct fog_flow_table *table = fog_flow_table_new(budget, &reader);
    bool ok = fog_inputs_pass_all(inputs, NULL, table, keep_writing, output, err);
    fog_flow_table_finish(table);
    write_lines(output);

    if (output->failure) {
        ok = fog_fail(err, "cannot write the output: %s", strerror(output->failure));
    } else {
        struct fog_input_totals totals = fog_inputs_totals(inputs);
        fog_report_totals(&output->lines, &totals, fog_flow_table_totals(table));
        fprintf(fog_stderr(), "%s\n", fog_buffer_text(&output->lines));
        if (output->labeller) {
            fog_labeller_report(output->labeller);
        }
    }
    fog_flow_table_free(table);
    fog_activity_free(activity);
    return ok;
}

int cli_flows(int argc, char **argv)
{
    struct output output = {0};
    bool wants_activity = false;
    const char *labels = NULL;
    struct cli_anonymizing anonymizing = {0};
    uint64_t megabytes = FOG_FLOW_TABLE_BUDGET >> 20;
    const struct cli_syntax syntax = {
        .name = "flows",
        .operands = "INPUT...",
        .description =
            "Prints the two-way flows of captures and flow logs: as CSV, ready for 'fogbell train', or with\n"
            "--json as EVE flow records.  Several inputs are one timeline, and - is standard input.",
        .least_operands = 1,
        .most_operands = SIZE_MAX,
        .options =
            (struct cli_option[]){
                {"activity", 0, NULL, "print the activity rows that the built-in models read, as CSV",
                 .flag = &wants_activity},
                {"labels", 'l', "FILE",
                 "add classes, from lines of SOURCE [DESTINATION] [START END] CLASS or a labelled Zeek log",
                 .text = &labels},
                CLI_ANONYMIZING_OPTIONS(anonymizing),
                {"community-seed", 0, "N", "seed of the Community ID (default: 0)", .whole = &output.community_seed,
                 .most = UINT16_MAX},
                {"table-size", 0, "MB", "memory for open flows; more keeps a busy link's flows whole",
                 .whole = &megabytes, .least = 1, .most = 4096},
                {0},
            },
    };
    struct cli_common common;
    int status = cli_parse(&syntax, argc, argv, &common);
    if (status != CLI_RUN) {
        return status;
    }
    output.json = common.json;
    if (common.json && (wants_activity || labels)) {
        return cli_usage_error(&syntax, "%s rows are CSV, so %s does not go with --json",
                               wants_activity ? "activity" : "labelled", wants_activity ? "--activity" : "--labels");
    }

    struct fog_error err;
    struct fog_inputs *inputs = NULL;
    bool ok = cli_anonymizing_start(&anonymizing, &output.anonymizer, &err) &&
              (!labels || (output.labeller = fog_labeller_open(labels, wants_activity, &err))) &&
              (inputs = fog_inputs_open(common.operands.items, common.operands.count, common.threads, &err));
    struct fog_activity_csv activity_csv;
    if (wants_activity) {
        fog_activity_csv_init(&activity_csv, fog_scopes, FOG_N_SCOPES);
        activity_csv.anonymizer = output.anonymizer;
        output.activity = &activity_csv;
    }
    status = ok && write_flows(inputs, megabytes << 20, &output, &err) ? CLI_OK : cli_fail(&err);
    fog_inputs_close(inputs);
    fog_labeller_free(output.labeller);
    fog_anonymizer_free(output.anonymizer);
    fog_buffer_free(&output.lines);
    return status;
}
