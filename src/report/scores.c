#include "report/scores.h"

#include <math.h>

#include "base/host.h"
#include "learn/explain/drift.h"
#include "report/grid.h"

struct heading {
    const char *path, *title;
};

/* Follows a path such as "binary.auc". */
static json_t *at(const json_t *object, const char *path)
{
    const char *dot = strchr(path, '.');
    return dot ? at(json_object_getn(object, path, (size_t)(dot - path)), dot + 1) : json_object_get(object, path);
}

static double number(const json_t *object, const char *path)
{
    return json_is_number(at(object, path)) ? json_number_value(at(object, path)) : NAN;
}

static const char *text(const json_t *object, const char *path)
{
    return json_is_string(at(object, path)) ? json_string_value(at(object, path)) : "";
}

#define FOR_EACH(item, array)                                                                                          \
    for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index)); item##_index++)

static void add_number(struct fog_grid *grid, int decimals, double value)
{
    if (isnan(value)) {
        fog_grid_right(grid, "-");
    } else {
        fog_grid_right(grid, "%.*f", decimals, value);
    }
}

static void add_titles(struct fog_grid *grid, const struct heading *headings)
{
    for (; headings->path; headings++) {
        fog_grid_right(grid, "%s", headings->title);
    }
}

static void add_measures(struct fog_grid *grid, const json_t *scores, const struct heading *headings)
{
    for (; headings->path; headings++) {
        add_number(grid, 4, number(scores, headings->path));
    }
}

static void print_list(const char *title, const json_t *texts)
{
    const json_t *item;
    fprintf(fog_stdout(), "%s (%zu):", title, json_array_size(texts));
    FOR_EACH (item, texts) {
        fprintf(fog_stdout(), "%s %s", item_index ? "," : "", json_string_value(item));
    }
    fputc('\n', fog_stdout());
}

static void print_warnings(const json_t *audit)
{
    const json_t *item;
    FOR_EACH (item, at(audit, "giveaways")) {
        fprintf(fog_stdout(), "Warning: column '%s' alone gives away %s (accuracy %.4f).\n", text(item, "column"),
                text(item, "of"), number(item, "accuracy"));
    }
    FOR_EACH (item, at(audit, "unfair_columns")) {
        fprintf(fog_stdout(), "Warning: column '%s' (%s) is used, so scores will not hold on other data.\n",
                text(item, "column"), text(item, "reason"));
    }
}

static void print_audit(const json_t *audit)
{
    fputs("\nAudit: ", fog_stdout());
    if (!isnan(number(audit, "seen_in_training"))) {
        fprintf(fog_stdout(), "%.1f%% of the test rows also occur in training",
                100 * number(audit, "seen_in_training"));
        if (!isnan(number(audit, "unseen_accuracy"))) {
            fprintf(fog_stdout(), "; without them, accuracy is %.4f", number(audit, "unseen_accuracy"));
        }
        fputs(".\n       ", fog_stdout());
    }
    fprintf(fog_stdout(), "%.0f rows repeat another.  ", number(audit, "repeated_rows"));
    if (number(audit, "ceiling") < 1) {
        fprintf(fog_stdout(), "Identical rows with different labels cap accuracy at %.4f.\n", number(audit, "ceiling"));
    } else {
        fputs("No identical rows differ in their label.\n", fog_stdout());
    }
    print_warnings(audit);
}

static void print_drift(const json_t *drift)
{
    struct fog_buffer names = {0};
    fog_drift_name_columns(drift, &names);
    if (names.size) {
        fprintf(fog_stdout(), "Drift: the rows have left the training distribution, in %s.\n", fog_buffer_text(&names));
    } else {
        fprintf(fog_stdout(), "%s\n",
                strcmp(text(drift, "state"), "steady") == 0 ? "Drift: none; the rows are like the training rows."
                                                            : "Drift: too few rows to tell.");
    }
    fog_buffer_free(&names);
}

void fog_print_model(const json_t *model)
{
    fprintf(fog_stdout(), "Recipe: %s\nTrained on %.0f rows", text(model, "recipe"), number(model, "rows"));
    if (at(model, "seconds")) {
        fprintf(fog_stdout(), " in %.2f s", number(model, "seconds.fit"));
    }
    fprintf(fog_stdout(), ": %.0f learned numbers, %.0f kB.\n", number(model, "parameters"),
            ceil(number(model, "bytes") / 1000));
    if (number(model, "amendments") > 0) {
        fprintf(fog_stdout(), "Amendments from a console's marks: %.0f.\n", number(model, "amendments"));
    }
    print_list("Classes", at(model, "classes"));
    print_list("Features", at(model, "features"));
    if (!isnan(number(model, "threshold"))) {
        fprintf(fog_stdout(), "A row is an attack above a probability of %.3g, for a false-alarm rate of %.3g.\n",
                number(model, "threshold"), number(model, "false_alarms"));
    }
}

void fog_print_table(const json_t *table)
{
    const json_t *item;
    fprintf(fog_stdout(), "%s%s%.0f rows, %zu columns, %.0f missing cells.\n\n", text(table, "dataset"),
            *text(table, "dataset") ? ": " : "", number(table, "rows"), json_array_size(at(table, "columns")),
            number(table, "missing_cells"));
    struct fog_grid grid = {0};
    fog_grid_left(&grid, "column");
    fog_grid_left(&grid, "role");
    fog_grid_right(&grid, "missing");
    fog_grid_left(&grid, "values");
    fog_grid_end_row(&grid);
    FOR_EACH (item, at(table, "columns")) {
        bool used = strcmp(text(item, "role"), "feature") == 0 || strcmp(text(item, "role"), "target") == 0;
        fog_grid_left(&grid, "%s", text(item, "name"));
        fog_grid_left(&grid, "%s%s", used ? "" : "left out: ", text(item, "role"));
        add_number(&grid, 0, number(item, "missing"));
        if (!isnan(number(item, "words"))) {
            fog_grid_left(&grid, "text, %.0f different", number(item, "words"));
        } else if (!isnan(number(item, "least"))) {
            fog_grid_left(&grid, "%.7g to %.7g", number(item, "least"), number(item, "most"));
        }
        fog_grid_end_row(&grid);
    }
    fog_grid_print(&grid, fog_stdout());
    fprintf(fog_stdout(), "\nClasses in '%s':\n", text(table, "target"));
    FOR_EACH (item, at(table, "classes")) {
        fog_grid_left(&grid, "  %s", text(item, "class"));
        add_number(&grid, 0, number(item, "rows"));
        fog_grid_right(&grid, "%.2f%%", 100 * number(item, "rows") / number(table, "rows"));
        fog_grid_left(&grid, "%s", json_is_true(at(item, "benign")) ? "(benign)" : "");
        fog_grid_end_row(&grid);
    }
    fog_grid_print(&grid, fog_stdout());
    if (at(table, "audit")) {
        print_audit(at(table, "audit"));
    }
}

static void add_class_row(struct fog_grid *grid, const char *name, const json_t *scores)
{
    static const struct heading headings[] = {{"accuracy", "accuracy"},
                                              {"precision", "precision"},
                                              {"recall", "recall"},
                                              {"specificity", "specificity"},
                                              {"false_alarm_rate", "false alarms"},
                                              {"f1", "F1"},
                                              {"mcc", "MCC"},
                                              {"auc", "AUC"},
                                              {"log_loss", "log loss"},
                                              {0}};
    fog_grid_left(grid, "%s", name);
    if (!scores) {
        fog_grid_right(grid, "rows");
        add_titles(grid, headings);
    } else {
        add_number(grid, 0, number(scores, "rows"));
        add_measures(grid, scores, headings);
    }
    fog_grid_end_row(grid);
}

static void print_confusion(const json_t *scores)
{
    const json_t *classes = at(scores, "classes"), *item, *count;
    struct fog_grid grid = {0};
    fog_grid_left(&grid, "true \\ predicted");
    FOR_EACH (item, classes) {
        fog_grid_right(&grid, "%s", json_string_value(item));
    }
    fog_grid_end_row(&grid);
    FOR_EACH (item, classes) {
        fog_grid_left(&grid, "%s", json_string_value(item));
        FOR_EACH (count, json_array_get(at(scores, "confusion"), item_index)) {
            add_number(&grid, 0, json_number_value(count));
        }
        fog_grid_end_row(&grid);
    }
    fog_grid_print(&grid, fog_stdout());
}

void fog_print_evaluation(const json_t *evaluation)
{
    fprintf(fog_stdout(), "%.0f rows: accuracy %.4f, macro-F1 %.4f, MCC %.4f, log loss %.4f; %.2f µs a row.\n\n",
            number(evaluation, "rows"), number(evaluation, "accuracy"), number(evaluation, "macro_f1"),
            number(evaluation, "mcc"), number(evaluation, "log_loss"),
            1e6 * number(evaluation, "seconds.predict") / number(evaluation, "rows"));
    struct fog_grid grid = {0};
    const json_t *class;
    add_class_row(&grid, "against the rest", NULL);
    FOR_EACH (class, at(evaluation, "per_class")) {
        add_class_row(&grid, text(class, "class"), class);
    }
    add_class_row(&grid, "(macro mean)", at(evaluation, "macro"));
    add_class_row(&grid, "(weighted mean)", at(evaluation, "weighted"));
    if (json_is_object(at(evaluation, "binary"))) {
        add_class_row(&grid, "(any attack)", at(evaluation, "binary"));
    }
    fog_grid_print(&grid, fog_stdout());
    fputc('\n', fog_stdout());
    print_confusion(evaluation);
    print_audit(at(evaluation, "audit"));
    print_drift(at(evaluation, "drift"));
}

static void print_differences(const json_t *differences)
{
    struct fog_grid grid = {0};
    const json_t *item;
    FOR_EACH (item, differences) {
        if (item_index == 0) {
            fprintf(fog_stdout(), "\nAccuracy against '%s', with a 95%% paired interval:\n", text(item, "against"));
        }
        double low = number(item, "low"), high = number(item, "high");
        fog_grid_left(&grid, "  %s", text(item, "name"));
        fog_grid_right(&grid, "%+.4f", number(item, "difference"));
        fog_grid_right(&grid, "[%+.4f, %+.4f]", low, high);
        fog_grid_left(&grid, "%s", low > 0 ? "better" : high < 0 ? "worse" : "no clear difference");
        fog_grid_end_row(&grid);
    }
    fog_grid_print(&grid, fog_stdout());
}

void fog_print_comparison(const json_t *comparison)
{
    static const struct heading headings[] = {{"accuracy", "accuracy"},
                                              {"unseen_accuracy", "unseen"},
                                              {"macro_f1", "macro-F1"},
                                              {"mcc", "MCC"},
                                              {"one_vs_rest_accuracy", "1-v-rest"},
                                              {"binary.accuracy", "binary"},
                                              {"binary.detection_rate", "detected"},
                                              {"binary.false_alarm_rate", "false al."},
                                              {"binary.auc", "AUC"},
                                              {0}};
    fprintf(fog_stdout(), "%s.\n\n", text(comparison, "protocol"));
    struct fog_grid grid = {0};
    const json_t *result;
    fog_grid_left(&grid, "recipe");
    add_titles(&grid, headings);
    add_titles(&grid, (struct heading[]){{"", "fit s"}, {"", "µs/row"}, {"", "kB"}, {0}});
    fog_grid_end_row(&grid);
    FOR_EACH (result, at(comparison, "results")) {
        fog_grid_left(&grid, "%s", text(result, "name"));
        add_measures(&grid, result, headings);
        add_number(&grid, 2, number(result, "seconds.fit"));
        add_number(&grid, 2, number(result, "microseconds_per_row"));
        add_number(&grid, 0, ceil(number(result, "bytes") / 1000));
        fog_grid_end_row(&grid);
    }
    fog_grid_print(&grid, fog_stdout());
    print_differences(at(comparison, "differences"));
    print_audit(at(comparison, "audit"));
}

void fog_print_selection(const json_t *selection)
{
    const json_t *finding, *name;
    FOR_EACH (finding, at(selection, "findings")) {
        const json_t *values = at(finding, "values");
        if (!at(finding, "names")) {
            fprintf(fog_stdout(), "%s, %s: %.5f at first, %.5f at last.\n", text(finding, "title"),
                    text(finding, "measure"), json_number_value(json_array_get(values, 0)),
                    json_number_value(json_array_get(values, json_array_size(values) - 1)));
            continue;
        }
        struct fog_grid grid = {0};
        fprintf(fog_stdout(), "By %s:\n", text(finding, "measure"));
        FOR_EACH (name, at(finding, "names")) {
            fog_grid_right(&grid, "%zu", name_index + 1);
            fog_grid_left(&grid, "%s", json_string_value(name));
            add_number(&grid, 4, json_number_value(json_array_get(values, name_index)));
            fog_grid_end_row(&grid);
        }
        fog_grid_print(&grid, fog_stdout());
    }
    print_list("Chosen", at(selection, "features"));
}
