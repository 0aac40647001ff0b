#include "detect/evidence/evidence.h"

#include "detect/dialect/dialect.h"

const char *fog_witness_rows(unsigned witness)
{
    return witness < FOG_N_SCOPES ? fog_scopes[witness]->name : "flows";
}

size_t fog_witness_columns(unsigned witness, unsigned dialect, struct fog_feature_column columns[FOG_MOST_FEATURES])
{
    return witness < FOG_N_SCOPES ? fog_scope_columns(fog_scopes[witness], columns)
                                  : fog_dialect_columns(dialect, columns);
}

static struct fog_feature_value value_in(const struct fog_feature_column *column, float number)
{
    return (struct fog_feature_value){number,
                                      column->categories && !isnan(number) ? column->categories[(size_t)number] : NULL};
}

static struct fog_named_driver named_driver(const struct fog_evidence *evidence, size_t which,
                                            const struct fog_feature_column *columns)
{
    size_t place = evidence->drivers[which].place;
    return (struct fog_named_driver){columns[place].name, value_in(&columns[place], evidence->row.values[place]),
                                     value_in(&columns[place], evidence->drivers[which].usual),
                                     evidence->drivers[which].contribution};
}

void fog_evidence_lines(const struct fog_evidence *evidence, const char *indent, struct fog_buffer *out)
{
    const struct fog_scored_row *row = &evidence->row;
    struct fog_feature_column columns[FOG_MOST_FEATURES];
    size_t count = evidence->n_drivers ? fog_witness_columns(row->witness, row->dialect, columns) : 0;
    float span = count && strcmp(columns[0].name, "span") == 0 ? row->values[0] : NAN;
    for (size_t i = 0; i < evidence->n_drivers; i++) {
        struct fog_named_driver driver = named_driver(evidence, i, columns);
        fog_buffer_add_text(out, indent);
        fog_driver_text(&driver, fog_witness_rows(row->witness), span, out);
        fog_buffer_add_char(out, '\n');
    }
}

json_t *fog_evidence_json(const struct fog_evidence *evidence)
{
    const struct fog_scored_row *row = &evidence->row;
    if (!row->count) {
        return NULL;
    }
    struct fog_feature_column columns[FOG_MOST_FEATURES];
    fog_witness_columns(row->witness, row->dialect, columns);
    json_t *features = json_object(), *drivers = json_array();
    for (size_t i = 0; i < row->count; i++) {
        json_object_set_new(features, columns[i].name, fog_feature_value_json(value_in(&columns[i], row->values[i])));
    }
    for (size_t i = 0; i < evidence->n_drivers; i++) {
        struct fog_named_driver driver = named_driver(evidence, i, columns);
        json_array_append_new(drivers, fog_driver_json(&driver));
    }
    return json_pack("{ss so so}", "rows", fog_witness_rows(row->witness), "features", features, "drivers", drivers);
}
