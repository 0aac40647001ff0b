#include "traffic/labels/labeller.h"

#include "base/phrase.h"
#include "table/datasets.h"
#include "traffic/labels/logged.h"
#include "traffic/labels/rules.h"
#include "traffic/logs/parser.h"

struct fog_labeller {
    const char *path;
    struct fog_label_rules *rules; /* One of these two is set. */
    struct fog_logged_labels *logged;
    struct fog_words classes;
    uint64_t *counts; /* Of rows, by class. */
    uint64_t n_unknown;
    int64_t first, last;
};

size_t fog_label_class(struct fog_words *classes, struct fog_span name)
{
    struct fog_buffer clean = {0};
    const char *text = fog_text_clean(name, &clean);
    size_t class = FOG_BENIGN_CLASS;
    if (fog_text_listed("unknown,background,ignore", text)) {
        class = FOG_NONE;
    } else if (!fog_dataset_benign_label(text)) {
        class = fog_words_add(classes, text, clean.size);
    }
    fog_buffer_free(&clean);
    return class;
}

/* A file of rules can have a log's names for its columns, but it has no connection states. */
static bool is_log(struct fog_cursor head)
{
    return fog_log_matches(head) &&
           (memmem(head.next, head.left, "conn_state", strlen("conn_state")) || memchr(head.next, '{', head.left));
}

struct fog_labeller *fog_labeller_open(const char *path, bool of_activity, struct fog_error *err)
{
    struct fog_labeller *labeller = fog_alloc(1, sizeof *labeller);
    *labeller = (struct fog_labeller){.path = path, .first = INT64_MAX};
    fog_words_add(&labeller->classes, "benign", strlen("benign"));
    struct fog_input *input = fog_input_open(path, err);
    struct fog_cursor head;
    if (input && fog_input_peek(input, FOG_LOG_HEAD, &head, err)) {
        if (is_log(head)) {
            labeller->logged = fog_logged_labels_read(input, of_activity, &labeller->classes, err);
        } else {
            labeller->rules = fog_label_rules_read(input, &labeller->classes, err);
        }
    }
    fog_input_close(input);
    labeller->counts = fog_alloc(labeller->classes.count, sizeof *labeller->counts);
    if (!labeller->logged && !labeller->rules) {
        fog_labeller_free(labeller);
        return NULL;
    }
    return labeller;
}

void fog_labeller_free(struct fog_labeller *labeller)
{
    if (labeller) {
        fog_label_rules_free(labeller->rules);
        fog_logged_labels_free(labeller->logged);
        fog_words_free(&labeller->classes);
        free(labeller->counts);
        free(labeller);
    }
}

static const char *label(struct fog_labeller *labeller, const struct fog_label_query *query)
{
    labeller->first = FOG_MIN(labeller->first, query->first);
    labeller->last = FOG_MAX(labeller->last, query->last);
    size_t class = labeller->rules ? fog_label_rules_find(labeller->rules, query)
                                   : fog_logged_labels_find(labeller->logged, query);
    if (class == FOG_NONE) {
        labeller->n_unknown++;
        return NULL;
    }
    labeller->counts[class]++;
    return labeller->classes.items[class];
}

const char *fog_label_flow(struct fog_labeller *labeller, const struct fog_flow *flow)
{
    unsigned actor = fog_flow_actor(flow);
    return label(labeller, &(struct fog_label_query){
                               .address = {flow->tuple.address[actor], flow->tuple.address[!actor]},
                               .mac = flow->opener == actor ? flow->mac : (struct fog_mac){{0}},
                               .destination = fog_destination_of(flow, actor),
                               .first = flow->first,
                               .last = flow->last,
                               .tuple = &flow->tuple,
                           });
}

const char *fog_label_activity(struct fog_labeller *labeller, const struct fog_activity_row *row)
{
    const struct fog_subject *subject = row->subject;
    struct fog_label_query query = {
        .is_many = {row->scope->any_actor, row->scope->any_target},
        .mac = subject->proof.many_macs ? (struct fog_mac){{0}} : subject->proof.mac,
        .destination = subject->destination,
        .first = row->first,
        .last = row->last,
    };
    for (int role = FOG_ACTOR; role <= FOG_TARGET; role++) {
        query.address[role] = query.is_many[role] ? subject->peers.address[0] : subject->key.address[role];
    }
    return label(labeller, &query);
}

void fog_labeller_report(const struct fog_labeller *labeller)
{
    struct fog_buffer text = {0};
    size_t n_given = 0;
    for (size_t class = 0; class < labeller->classes.count; class ++) {
        n_given += labeller->counts[class] > 0;
        fog_buffer_printf(&text, "%s%s %s", class ? ", " : "", fog_phrase_count((double)labeller->counts[class]).text,
                          labeller->classes.items[class]);
    }
    if (labeller->n_unknown) {
        fog_buffer_printf(&text, "; %s of unknown class left out", fog_phrase_count((double)labeller->n_unknown).text);
    }
    fog_note("labelled rows: %s", fog_buffer_text(&text));
    fog_buffer_free(&text);

    bool has_idle = labeller->rules ? fog_label_rules_report(labeller->rules, labeller->path)
                                    : fog_logged_labels_report(labeller->logged, labeller->path);
    if (has_idle && labeller->first <= labeller->last) {
        char first[FOG_TIME_TEXT], last[FOG_TIME_TEXT];
        fog_note("the rows run from %.19s to %.19s UTC", fog_time_text(labeller->first, first),
                 fog_time_text(labeller->last, last));
    }
    if (n_given && (n_given == 1 || !labeller->counts[FOG_BENIGN_CLASS])) {
        fog_warn("%s row is benign, so training needs other tables beside this one",
                 labeller->counts[FOG_BENIGN_CLASS] ? "every" : "no");
    }
}
