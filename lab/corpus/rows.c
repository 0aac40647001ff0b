/* The training tables: each trial goes through the product's own flow table and activity, and its rows are labelled. */
#include <errno.h>

#include "corpus/corpus.h"
#include "corpus/label.h"
#include "traffic/export/activity_csv.h"

/* A long trial repeats itself, so it gets its first few rows of each sort and then ever fewer. */
enum { KEPT_WHOLE = 6 };

struct harvest {
    const struct fog_activity_csv *csv; /* By scope. */
    const struct trial *trial;
    struct fog_buffer *outputs;
    struct fog_random random;
    uint32_t seen[FOG_N_SCOPES][3]; /* By scope, and by length with early rows apart. */
};

static void take_rows(void *context, struct fog_activity_row *rows, size_t count)
{
    struct harvest *harvest = context;
    const struct trial *trial = harvest->trial;
    size_t scope = fog_scope_number(rows->scope);
    for (struct fog_activity_row *row = rows; row < rows + count; row++) {
        uint32_t *seen = &harvest->seen[scope][row->is_early ? 2 : row->length];
        double place = (double)(*seen + 1) / (row->is_early ? 2 : KEPT_WHOLE);
        bool is_kept = fog_random_unit(&harvest->random) * place * sqrt(place) < 1;
        const char *label = is_kept ? label_of(trial, row) : "benign";
        *seen += label != NULL;
        if (label && is_kept) {
            fog_activity_csv_row(&harvest->csv[scope], row, &harvest->outputs[scope]);
            fog_buffer_printf(&harvest->outputs[scope], ",%s,%s#%zu,%s\n", trial->source, basename(trial->name),
                              trial->variant, label);
        }
    }
}

static void harvest_trial(void *context, const struct trial *trial, struct fog_buffer *outputs)
{
    struct harvest harvest = {.csv = context, .trial = trial, .outputs = outputs, .random = trial->random};
    trial_make_rows(trial, take_rows, &harvest);
}

bool corpus_write_rows(const struct plan *plan, const char *folder, struct fog_error *err)
{
    struct fog_activity_csv *csv = fog_alloc(FOG_N_SCOPES, sizeof *csv);
    FILE *files[FOG_N_SCOPES] = {0};
    struct fog_buffer text = {0};
    bool ok = true;
    for (size_t scope = 0; scope < FOG_N_SCOPES && ok; scope++) {
        text.size = 0;
        fog_buffer_printf(&text, "%s/%s.csv", folder, fog_scopes[scope]->name);
        files[scope] = fopen(text.bytes, "w");
        ok = files[scope] || fog_fail_at(err, text.bytes, 0, "%s", strerror(errno));
        if (ok) {
            text.size = 0;
            fog_activity_csv_init(&csv[scope], &fog_scopes[scope], 1);
            fog_activity_csv_header(&csv[scope], &text);
            fprintf(files[scope], "%s,source,trial,label\n", fog_buffer_text(&text));
        }
    }
    ok = ok && corpus_visit(plan, harvest_trial, csv, files, FOG_N_SCOPES, err);
    for (size_t scope = 0; scope < FOG_N_SCOPES && files[scope]; scope++) {
        ok = (fclose(files[scope]) == 0 || fog_fail_at(err, folder, 0, "%s", strerror(errno))) && ok;
    }
    fog_buffer_free(&text);
    free(csv);
    return ok;
}
