/* fogbell predict: a class for each row of a table, a batch at a time. */
#include <stdio.h>

#include "base/digits.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/learning.h"
#include "cluster/commands.h"
#include "cluster/evaluate.h"
#include "learn/columns.h"
#include "report/explanation.h"
#include "table/reader.h"

enum {
    PRINT_AT = 64 << 10 /* Bytes. */
};

struct printer {
    const struct fog_model *model;
    bool json, probabilities, explain;
    struct fog_span starts[FOG_MOST_CLASSES]; /* Of a line, for each class. */
    struct fog_buffer blanks;                 /* All of a line's probabilities, with zeros for their digits, */
    size_t places[FOG_MOST_CLASSES];          /* and where in that each goes. */
    struct fog_buffer out;
    struct fog_arena arena;
};

static void add_name(const struct printer *printer, struct fog_buffer *to, size_t class)
{
    const char *name = printer->model->classes.names[class];
    if (printer->json) {
        json_t *text = json_string(name);
        size_t room = 6 * strlen(name) + 2;
        to->size += json_dumpb(text, fog_buffer_room(to, room), room, JSON_ENCODE_ANY);
        json_decref(text);
    } else {
        fog_text_add_csv(to, name);
    }
}

static void add_csv_header(struct printer *printer)
{
    fog_buffer_add_text(&printer->out, "class");
    for (size_t k = 0; printer->probabilities && k < printer->model->classes.count; k++) {
        fog_buffer_add_char(&printer->out, ',');
        add_name(printer, &printer->out, k);
    }
    if (printer->explain) {
        fog_explanation_csv_header(&printer->out);
    }
    fog_buffer_add_char(&printer->out, '\n');
}

static void prepare_lines(struct printer *printer)
{
    struct fog_buffer start = {0}, *blanks = &printer->blanks;
    for (size_t k = 0; k < printer->model->classes.count; k++, start.size = 0) {
        fog_buffer_add_text(&start, printer->json ? "{\"class\":" : "");
        add_name(printer, &start, k);
        printer->starts[k] = (struct fog_span){fog_arena_text(&printer->arena, start.bytes, start.size), start.size};

        fog_buffer_add_text(blanks, printer->json && k == 0 ? ",\"probabilities\":{" : ",");
        if (printer->json) {
            add_name(printer, blanks, k);
            fog_buffer_add_char(blanks, ':');
        }
        printer->places[k] = blanks->size;
        fog_buffer_add_text(blanks, "0.0000000");
    }
    fog_buffer_add_text(blanks, printer->json ? "}" : "");
    fog_buffer_free(&start);
}

/* Over "0.0000000".  printf would take ten times as long as the model does. */
static void write_probability(char *to, float probability)
{
    uint32_t units = (uint32_t)lrint(probability * 1e7);
    to[0] = (char)('0' + units / 10000000);
    fog_digits_padded(to + 2, units / 10000, 3);
    fog_digits_padded(to + 5, units % 10000, 4);
}

static void add_class(struct printer *printer, const float *probs)
{
    struct fog_buffer *out = &printer->out;
    struct fog_span start = printer->starts[fog_model_decide(printer->model, probs)];
    fog_buffer_add(out, start.bytes, start.size);
    if (printer->probabilities) {
        fog_buffer_add(out, printer->blanks.bytes, printer->blanks.size);
        char *blanks = out->bytes + out->size - printer->blanks.size;
        for (size_t k = 0; k < printer->model->classes.count; k++) {
            write_probability(blanks + printer->places[k], probs[k]);
        }
    }
}

static void print_gathered(struct printer *printer)
{
    fwrite(fog_buffer_text(&printer->out), 1, printer->out.size, fog_stdout());
    printer->out.size = 0;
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
    prepare_lines(printer);
    if (!printer->json) {
        add_csv_header(printer);
    }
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
            if (printer->out.size >= PRINT_AT) {
                print_gathered(printer);
            }
        }
        print_gathered(printer);
        fog_reader_drop_rows(reader);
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
    fog_buffer_free(&printer.blanks);
    fog_arena_free(&printer.arena);
    fog_model_free(model);
    return ok ? CLI_OK : cli_fail(&err);
}
