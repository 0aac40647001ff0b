#include "traffic/activity/scope.h"

/* Load comes last, so that an attack which only brings load with it has been named by then. */
const struct fog_scope *const fog_scopes[] = {
    &fog_scope_ports,  &fog_scope_hosts,  &fog_scope_logins, &fog_scope_guesses,
    &fog_scope_domain, &fog_scope_echoes, &fog_scope_client, &fog_scope_service,
};

size_t fog_scope_columns(const struct fog_scope *scope, struct fog_feature_column columns[FOG_MOST_FEATURES])
{
    static const struct fog_subject_key nobody;
    struct fog_window empty = {
        .sum = fog_alloc(scope->n_sums + scope->n_peaks, sizeof(float)),
        .sketch = fog_alloc(scope->n_sketches, sizeof(struct fog_sketch)),
        .memory = fog_alloc(scope->memory_size, 1),
        .key = &nobody,
    };
    empty.peak = empty.sum + scope->n_sums;
    struct fog_features row = {.columns = columns};
    scope->describe(&empty, &row);
    free(empty.sum);
    free(empty.sketch);
    free(empty.memory);
    return row.count;
}

size_t fog_scope_number(const struct fog_scope *scope)
{
    size_t number = 0;
    while (fog_scopes[number] != scope) {
        number++;
    }
    return number;
}
