#include "report/scores.h"

#include "base/host.h"
#include "learn/explain/drift.h"
#include "report/grid.h"
#include "report/members.h"

struct heading {
    const char *path, *title;
};

#define print(...) fprintf(fog_stdout(), __VA_ARGS__)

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
        add_number(grid, 4, number_at(scores, headings->path));
    }
}

static void print_list(const char *title, const json_t *texts)
{
    const json_t *item;
    print("%s (%zu):", title, json_array_size(texts));
    FOR_EACH (item, texts) {
        print("%s %s", item_index ? "," : "", json_string_value(item));
    }
    print("\n");
}

static void print_warnings(const json_t *audit)
{
    const json_t *item;
    FOR_EACH (item, member_at(audit, "giveaways")) {
        print("Warning: column '%s' alone gives away %s (accuracy %.4f).\n", text_at(item, "column"),
              text_at(item, "of"), number_at(item, "accuracy"));
    }
    FOR_EACH (item, member_at(audit, "unfair_columns")) {
        print("Warning: column '%s' (%s) is used, so scores will not hold on other data.\n", text_at(item, "column"),
              text_at(item, "reason"));
    }
}

static void print_audit(const json_t *audit)
{
    print("\nAudit: ");
    if (!isnan(number_at(audit, "seen_in_training"))) {
        print("%.1f%% of the test rows also occur in training", 100 * number_at(audit, "seen_in_training"));
        if (!isnan(number_at(audit, "unseen_accuracy"))) {
            print("; without them, accuracy is %.4f", number_at(audit, "unseen_accuracy"));
        }
        print(".\n       ");
    }
    double repeated = number_at(audit, "repeated_rows");
    print("%.0f %s another.  ", repeated, repeated == 1 ? "row repeats" : "rows repeat");
    if (number_at(audit, "ceiling") < 1) {
        print("Identical rows with different labels cap accuracy at %.4f.\n", number_at(audit, "ceiling"));
    } else {
        print("No identical rows differ in their label.\n");
    }
    print_warnings(audit);
}

static void print_drift(const json_t *drift)
{
    struct fog_buffer names = {0};
    fog_drift_name_columns(drift, &names);
    if (names.size) {
        print("Drift: the rows have left the training distribution, in %s.\n", fog_buffer_text(&names));
    } else {
        print("%s\n", strcmp(text_at(drift, "state"), "steady") == 0
                          ? "Drift: none; the rows are like the training rows."
                          : "Drift: too few rows to tell.");
    }
    fog_buffer_free(&names);
}

void fog_print_model(const json_t *model)
{
    print("Recipe: %s\nTrained on %.0f rows", text_at(model, "recipe"), number_at(model, "rows"));
    if (member_at(model, "seconds")) {
        print(" in %.2f s", number_at(model, "seconds.fit"));
    }
    print(": %.0f learned numbers, %.0f kB.\n", number_at(model, "parameters"), ceil(number_at(model, "bytes") / 1000));
    if (number_at(model, "amendments") > 0) {
        print("Amendments from a console's marks: %.0f.\n", number_at(model, "amendments"));
    }
    print_list("Classes", member_at(model, "classes"));
    print_list("Features", member_at(model, "features"));
    if (!isnan(number_at(model, "threshold"))) {
        print("A row is an attack above a probability of %.3g, for a false-alarm rate of %.3g.\n",
              number_at(model, "threshold"), number_at(model, "false_alarms"));
    }
}

void fog_print_table(const json_t *table)
{
    const json_t *item;
    print("%s%s%.0f rows, %zu columns, %.0f missing cells.\n\n", text_at(table, "dataset"),
          *text_at(table, "dataset") ? ": " : "", number_at(table, "rows"),
          json_array_size(member_at(table, "columns")), number_at(table, "missing_cells"));
    struct fog_grid grid = {0};
    fog_grid_left(&grid, "column");
    fog_grid_left(&grid, "role");
    fog_grid_right(&grid, "missing");
    fog_grid_left(&grid, "values");
    fog_grid_end_row(&grid);
    FOR_EACH (item, member_at(table, "columns")) {
        bool used = strcmp(text_at(item, "role"), "feature") == 0 || strcmp(text_at(item, "role"), "target") == 0;
        fog_grid_left(&grid, "%s", text_at(item, "name"));
        fog_grid_left(&grid, "%s%s", used ? "" : "left out: ", text_at(item, "role"));
        add_number(&grid, 0, number_at(item, "missing"));
        if (!isnan(number_at(item, "words"))) {
            fog_grid_left(&grid, "text, %.0f different", number_at(item, "words"));
        } else if (!isnan(number_at(item, "least"))) {
            fog_grid_left(&grid, "%.7g to %.7g", number_at(item, "least"), number_at(item, "most"));
        }
        fog_grid_end_row(&grid);
    }
    fog_grid_print(&grid, fog_stdout());
    if (json_array_size(member_at(table, "classes"))) {
        print("\nClasses in '%s':\n", text_at(table, "target"));
    }
    FOR_EACH (item, member_at(table, "classes")) {
        fog_grid_left(&grid, "  %s", text_at(item, "class"));
        add_number(&grid, 0, number_at(item, "rows"));
        fog_grid_right(&grid, "%.2f%%", 100 * number_at(item, "rows") / number_at(table, "rows"));
        fog_grid_left(&grid, "%s", json_is_true(member_at(item, "benign")) ? "(benign)" : "");
        fog_grid_end_row(&grid);
    }
    fog_grid_print(&grid, fog_stdout());
    if (member_at(table, "audit")) {
        print_audit(member_at(table, "audit"));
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
        add_number(grid, 0, number_at(scores, "rows"));
        add_measures(grid, scores, headings);
    }
    fog_grid_end_row(grid);
}

static void print_confusion(const json_t *scores)
{
    const json_t *classes = member_at(scores, "classes"), *item, *count;
    struct fog_grid grid = {0};
    fog_grid_left(&grid, "true \\ predicted");
    FOR_EACH (item, classes) {
        fog_grid_right(&grid, "%s", json_string_value(item));
    }
    fog_grid_end_row(&grid);
    FOR_EACH (item, classes) {
        fog_grid_left(&grid, "%s", json_string_value(item));
        FOR_EACH (count, json_array_get(member_at(scores, "confusion"), item_index)) {
            add_number(&grid, 0, json_number_value(count));
        }
        fog_grid_end_row(&grid);
    }
    fog_grid_print(&grid, fog_stdout());
}

void fog_print_evaluation(const json_t *evaluation)
{
    print("%.0f rows: accuracy %.4f, macro-F1 %.4f, MCC %.4f, log loss %.4f; %.2f µs a row.\n\n",
          number_at(evaluation, "rows"), number_at(evaluation, "accuracy"), number_at(evaluation, "macro_f1"),
          number_at(evaluation, "mcc"), number_at(evaluation, "log_loss"),
          1e6 * number_at(evaluation, "seconds.predict") / number_at(evaluation, "rows"));
    struct fog_grid grid = {0};
    const json_t *class;
    add_class_row(&grid, "against the rest", NULL);
    FOR_EACH (class, member_at(evaluation, "per_class")) {
        add_class_row(&grid, text_at(class, "class"), class);
    }
    add_class_row(&grid, "(macro mean)", member_at(evaluation, "macro"));
    add_class_row(&grid, "(weighted mean)", member_at(evaluation, "weighted"));
    if (json_is_object(member_at(evaluation, "binary"))) {
        add_class_row(&grid, "(any attack)", member_at(evaluation, "binary"));
    }
    fog_grid_print(&grid, fog_stdout());
    print("\n");
    print_confusion(evaluation);
    print_audit(member_at(evaluation, "audit"));
    print_drift(member_at(evaluation, "drift"));
}

static void print_differences(const json_t *differences)
{
    struct fog_grid grid = {0};
    const json_t *item;
    FOR_EACH (item, differences) {
        if (item_index == 0) {
            print("\nAccuracy against '%s', with a 95%% paired interval:\n", text_at(item, "against"));
        }
        double low = number_at(item, "low"), high = number_at(item, "high");
        fog_grid_left(&grid, "  %s", text_at(item, "name"));
        fog_grid_right(&grid, "%+.4f", number_at(item, "difference"));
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
    print("%s.\n\n", text_at(comparison, "protocol"));
    struct fog_grid grid = {0};
    const json_t *result;
    fog_grid_left(&grid, "recipe");
    add_titles(&grid, headings);
    add_titles(&grid, (struct heading[]){{"", "fit s"}, {"", "µs/row"}, {"", "kB"}, {0}});
    fog_grid_end_row(&grid);
    FOR_EACH (result, member_at(comparison, "results")) {
        fog_grid_left(&grid, "%s", text_at(result, "name"));
        add_measures(&grid, result, headings);
        add_number(&grid, 2, number_at(result, "seconds.fit"));
        add_number(&grid, 2, number_at(result, "microseconds_per_row"));
        add_number(&grid, 0, ceil(number_at(result, "bytes") / 1000));
        fog_grid_end_row(&grid);
    }
    fog_grid_print(&grid, fog_stdout());
    print("\nunseen: accuracy on the rows that training lacks.  1-v-rest: the mean accuracy of each class against the "
          "rest.\n"
          "binary, detected, false al., AUC: of any attack against benign.\n");
    print_differences(member_at(comparison, "differences"));
    print_audit(member_at(comparison, "audit"));
}

void fog_print_selection(const json_t *selection)
{
    const json_t *finding, *name;
    FOR_EACH (finding, member_at(selection, "findings")) {
        const json_t *values = member_at(finding, "values");
        if (!member_at(finding, "names")) {
            print("%s, %s: %.5f at first, %.5f at last.\n", text_at(finding, "title"), text_at(finding, "measure"),
                  json_number_value(json_array_get(values, 0)),
                  json_number_value(json_array_get(values, json_array_size(values) - 1)));
            continue;
        }
        struct fog_grid grid = {0};
        print("By %s:\n", text_at(finding, "measure"));
        FOR_EACH (name, member_at(finding, "names")) {
            fog_grid_right(&grid, "%zu", name_index + 1);
            fog_grid_left(&grid, "%s", json_string_value(name));
            add_number(&grid, 4, json_number_value(json_array_get(values, name_index)));
            fog_grid_end_row(&grid);
        }
        fog_grid_print(&grid, fog_stdout());
    }
    print_list("Chosen", member_at(selection, "features"));
}
