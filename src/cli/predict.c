/* fogbell predict: a class for each row of a table, a batch at a time. */
#include <stdio.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/learning.h"
#include "cluster/commands.h"
#include "cluster/evaluate.h"
#include "learn/columns.h"
#include "report/explanation.h"
#include "table/reader.h"

struct printer {
    const struct fog_model *model;
    bool json, probabilities, explain;
    const char *names[FOG_MOST_CLASSES]; /* Each class as a CSV cell or a JSON string. */
    struct fog_buffer out;
    struct fog_arena arena;
};

static void start(struct printer *printer)
{
    const struct fog_classes *classes = &printer->model->classes;
    struct fog_buffer cell = {0};
    fog_buffer_add_text(&printer->out, printer->json ? "" : "class");
    for (size_t k = 0; k < classes->count; k++, cell.size = 0) {
        if (printer->json) {
            json_t *name = json_string(classes->names[k]);
            size_t room = 6 * strlen(classes->names[k]) + 2;
            cell.size = json_dumpb(name, fog_buffer_room(&cell, room), room, JSON_ENCODE_ANY);
            json_decref(name);
        } else {
            fog_text_add_csv(&cell, classes->names[k]);
        }
        printer->names[k] = fog_arena_text(&printer->arena, cell.bytes, cell.size);
        if (printer->probabilities && !printer->json) {
            fog_buffer_printf(&printer->out, ",%s", printer->names[k]);
        }
    }
    if (printer->explain && !printer->json) {
        fog_explanation_csv_header(&printer->out);
    }
    fog_buffer_add_text(&printer->out, printer->json ? "" : "\n");
    fog_buffer_free(&cell);
}

/* Seven decimals.  printf would take ten times as long as the model does. */
static void add_probability(struct fog_buffer *out, float probability)
{
    char text[] = "0.0000000";
    long rest = lrint(probability * 1e7);
    for (size_t i = sizeof text - 2; i >= 2; i--, rest /= 10) {
        text[i] = (char)('0' + rest % 10);
    }
    text[0] = (char)('0' + rest);
    fog_buffer_add(out, text, sizeof text - 1);
}

static void add_class(struct printer *printer, const float *probs)
{
    struct fog_buffer *out = &printer->out;
    fog_buffer_add_text(out, printer->json ? "{\"class\":" : "");
    fog_buffer_add_text(out, printer->names[fog_model_decide(printer->model, probs)]);
    for (size_t k = 0; printer->probabilities && k < printer->model->classes.count; k++) {
        fog_buffer_add_text(out, printer->json && k == 0 ? ",\"probabilities\":{" : ",");
        if (printer->json) {
            fog_buffer_add_text(out, printer->names[k]);
            fog_buffer_add_char(out, ':');
        }
        add_probability(out, probs[k]);
    }
    fog_buffer_add_text(out, printer->json && printer->probabilities ? "}" : "");
}

static bool predict(struct printer *printer, const char *path, struct fog_error *err)
{
    const struct fog_model *model = printer->model;
    struct fog_table table = {0};
    struct fog_arena scratch = {0};
    const size_t *binding;
    struct fog_reader *reader = cli_open_for_model(path, model, &table, &binding, err);
    bool ok = reader != NULL;
    struct fog_explainer *explainer = printer->explain ? fog_explainer_new(model) : NULL;
    struct fog_explanation explanation = fog_explanation_of(model, &table, binding);
    start(printer);
    for (bool more = true; ok && more && !ferror(fog_stdout()) && (ok = fog_reader_next(reader, &more, err));) {
        struct fog_frame inputs = fog_model_encode(model, &table, binding, fog_table_all(&table), &scratch);
        const float *probs = fog_model_predict(model, inputs, &scratch);
        const struct fog_drivers *drivers = explainer ? fog_explain_all(explainer, inputs, probs, &scratch) : NULL;
        for (size_t row = 0; row < table.n_rows; row++) {
            add_class(printer, probs + row * model->classes.count);
            if (drivers) {
                (printer->json ? fog_explanation_json : fog_explanation_csv)(&explanation, row, &drivers[row],
                                                                             &printer->out);
            }
            fog_buffer_add_text(&printer->out, printer->json ? "}\n" : "\n");
        }
        fwrite(printer->out.bytes, 1, printer->out.size, fog_stdout());
        printer->out.size = table.n_rows = 0;
        fog_arena_rewind(&scratch, (struct fog_arena){0});
    }
    if (ok) {
        fog_note_inputs(&table, model, binding);
    }
    fog_explainer_free(explainer);
    fog_reader_close(reader);
    fog_table_free(&table);
    fog_arena_free(&scratch);
    return ok;
}

/* Each worker then comes to predict() with its part of the table. */
static bool predict_on_cluster(const struct printer *printer, const char *path, struct fog_error *err)
{
    struct fog_table table = {0};
    const size_t *binding = fog_spread_read_for_model(cli_spread(), path, printer->model, NULL, &table, err);
    bool ok = binding && fog_spread_predict(cli_spread(), !printer->json, err);
    if (ok) {
        fog_note_inputs(&table, printer->model, binding);
    }
    fog_table_free(&table);
    return ok;
}

int cli_predict(int argc, char **argv)
{
    struct printer printer = {0};
    const struct cli_option options[] = {
        {"probabilities", 0, NULL, "add a column for each class", .flag = &printer.probabilities},
        {"explain", 0, NULL, "add the features that drove each decision, with their usual values",
         .flag = &printer.explain},
        {0},
    };
    struct cli_syntax syntax = {"predict",
                                "MODEL TABLE",
                                "Prints the class of each row, in order, as CSV.  The table needs the model's columns, "
                                "in any order, and no labels.",
                                2,
                                2,
                                options};
    struct cli_common common;
    int status = cli_parse(&syntax, argc, argv, &common);
    if (status != CLI_RUN) {
        return status;
    }
    struct fog_error err;
    struct fog_model *model = fog_model_load(common.operands.items[0], &err);
    printer.model = model;
    printer.json = common.json;
    bool ok = model && (cli_spread() ? predict_on_cluster(&printer, common.operands.items[1], &err)
                                     : predict(&printer, common.operands.items[1], &err));
    fog_buffer_free(&printer.out);
    fog_arena_free(&printer.arena);
    fog_model_free(model);
    return ok ? CLI_OK : cli_fail(&err);
}
