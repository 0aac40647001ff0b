#include "report/explanation.h"

#include "base/text.h"
#include "detect/classifier.h"
#include "detect/dialect/dialect.h"

static bool reads_rows_of(const struct fog_model *model, unsigned witness)
{
    if (model->n_inputs > FOG_MOST_FEATURES) {
        return false;
    }
    struct fog_feature_column columns[FOG_MOST_FEATURES];
    unsigned dialect = witness == FOG_WITNESS_FLOW ? fog_dialect_of_model(model) : FOG_OWN_DIALECT;
    size_t count = fog_witness_columns(witness, dialect, columns);
    return !fog_columns_lacking(model, columns, count, NULL);
}

struct fog_explanation fog_explanation_of(const struct fog_model *model, const struct fog_table *table,
                                          const size_t *binding)
{
    const char *rows = reads_rows_of(model, FOG_WITNESS_FLOW) ? fog_witness_rows(FOG_WITNESS_FLOW) : NULL;
    for (unsigned scope = 0; scope < FOG_N_SCOPES && !rows; scope++) {
        rows = reads_rows_of(model, scope) ? fog_witness_rows(scope) : NULL;
    }
    return (struct fog_explanation){model, table, binding, rows};
}

/* A category is as the table spells it, also where the model does not know it. */
static struct fog_named_driver name_driver(const struct fog_explanation *explanation, size_t row,
                                           struct fog_driver driver, char room[FOG_CELL_TEXT])
{
    const struct fog_model_column *input = &explanation->model->inputs[driver.input];
    const struct fog_column *column = &explanation->table->columns[explanation->binding[driver.input]];
    float cell = column->cells[row], usual = explanation->model->profile.columns[driver.input].usual;
    return (struct fog_named_driver){
        input->name,
        {cell, input->n_categories ? fog_cell_text(column, cell, room) : NULL},
        {usual, input->n_categories && !isnan(usual) ? input->categories[(size_t)usual] : NULL},
        driver.contribution,
    };
}

void fog_explanation_csv_header(struct fog_buffer *out)
{
    for (int i = 1; i <= FOG_MOST_DRIVERS; i++) {
        fog_buffer_printf(out, ",reason_%d,feature_%d,value_%d,usual_%d,contribution_%d", i, i, i, i, i);
    }
}

static void add_cell(struct fog_buffer *out, struct fog_feature_value value)
{
    char room[FOG_CELL_TEXT];
    fog_buffer_add_char(out, ',');
    if (value.text) {
        fog_text_add_csv(out, value.text);
    } else if (!isnan(value.number)) {
        fog_buffer_add_text(out, fog_cell_text(NULL, value.number, room));
    }
}

void fog_explanation_csv(const struct fog_explanation *explanation, size_t row, const struct fog_drivers *drivers,
                         struct fog_buffer *out)
{
    struct fog_buffer reason = {0};
    for (size_t i = 0; i < drivers->count; i++, reason.size = 0) {
        char room[FOG_CELL_TEXT];
        struct fog_named_driver driver = name_driver(explanation, row, drivers->items[i], room);
        fog_driver_text(&driver, explanation->rows, NAN, &reason);
        add_cell(out, (struct fog_feature_value){.text = fog_buffer_text(&reason)});
        add_cell(out, (struct fog_feature_value){.text = driver.feature});
        add_cell(out, driver.value);
        add_cell(out, driver.usual);
        fog_buffer_printf(out, ",%.4g", driver.contribution);
    }
    for (size_t i = drivers->count; i < FOG_MOST_DRIVERS; i++) {
        fog_buffer_add_text(out, ",,,,,");
    }
    fog_buffer_free(&reason);
}

static int add_bytes(const char *bytes, size_t size, void *out)
{
    fog_buffer_add(out, bytes, size);
    return 0;
}

void fog_explanation_json(const struct fog_explanation *explanation, size_t row, const struct fog_drivers *drivers,
                          struct fog_buffer *out)
{
    json_t *reasons = json_array(), *list = json_array();
    struct fog_buffer reason = {0};
    for (size_t i = 0; i < drivers->count; i++, reason.size = 0) {
        char room[FOG_CELL_TEXT];
        struct fog_named_driver driver = name_driver(explanation, row, drivers->items[i], room);
        fog_driver_text(&driver, explanation->rows, NAN, &reason);
        json_array_append_new(reasons, json_string(fog_buffer_text(&reason)));
        json_array_append_new(list, fog_driver_json(&driver));
    }
    json_t *members = json_pack("{so so}", "reasons", reasons, "drivers", list);
    fog_buffer_add_char(out, ',');
    json_dump_callback(members, add_bytes, out, JSON_COMPACT | JSON_EMBED | JSON_REAL_PRECISION(9));
    json_decref(members);
    fog_buffer_free(&reason);
}
