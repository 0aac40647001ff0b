#include "traffic/labels/logged.h"

#include "base/hash.h"
#include "base/phrase.h"
#include "traffic/logs/parser.h"

/* Meters differ a little on where a flow starts and ends. */
#define SLACK FOG_SECOND

enum {
    MOST_LOOKED_AT = 1024 /* For one row: its latest flows, which tell its class as well as all of them. */
};

/* A flow of the log under one key.  For activity it has three: its pair, its client and its server. */
struct entry {
    uint64_t key;
    int64_t first, last;
    uint32_t class, line;
    uint16_t port, protocol;
    bool has_matched;
};

struct fog_logged_labels {
    struct entry *entries; /* By key, and then by start. */
    size_t count, capacity;
    bool for_activity;
    uint32_t *votes; /* By class; zero between rows. */

    struct fog_log_parser *parser; /* While it is read. */
    struct fog_words *classes;
};

/* The same whichever side a meter took for the client. */
static uint64_t key_of_connection(const struct fog_tuple *tuple)
{
    uint64_t key = tuple->protocol;
    for (int side = FOG_CLIENT; side <= FOG_SERVER; side++) {
        key += fog_hash(&tuple->address[side], sizeof *tuple->address,
                        fog_protocol_has_ports(tuple->protocol) ? tuple->port[side] : 0);
    }
    return key;
}

static uint64_t key_of_parties(const struct fog_address address[2], bool any_actor, bool any_target)
{
    static const struct fog_address anyone;
    struct fog_address pair[2] = {any_actor ? anyone : address[FOG_ACTOR], any_target ? anyone : address[FOG_TARGET]};
    return fog_hash(pair, sizeof pair, 0);
}

static void add_record(void *context, const struct fog_record *record)
{
    struct fog_logged_labels *labels = context;
    struct fog_log_label label = fog_log_parser_label(labels->parser);
    if (!label.text.size) {
        return;
    }
    size_t class = fog_label_class(labels->classes, label.text);
    const struct fog_tuple *tuple = &record->tuple;
    for (int way = 0; way < (labels->for_activity ? 3 : 1); way++) {
        labels->entries = fog_grow(labels->entries, &labels->capacity, labels->count + 1, sizeof *labels->entries);
        labels->entries[labels->count++] = (struct entry){
            .key = labels->for_activity ? key_of_parties(tuple->address, way == 1, way == 2) : key_of_connection(tuple),
            .first = record->first,
            .last = record->last,
            .class = (uint32_t)(class + 1), /* Unknown is 0. */
            .line = (uint32_t)label.line,
            .port = tuple->port[FOG_SERVER],
            .protocol = (uint16_t)tuple->protocol,
        };
    }
}

static int compare(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->key != b->key) {
        return a->key > b->key ? 1 : -1;
    }
    return a->first != b->first ? (a->first > b->first ? 1 : -1) : (a->line > b->line) - (a->line < b->line);
}

struct fog_logged_labels *fog_logged_labels_read(struct fog_input *input, bool for_activity, struct fog_words *classes,
                                                 struct fog_error *err)
{
    struct fog_logged_labels *labels = fog_alloc(1, sizeof *labels);
    *labels = (struct fog_logged_labels){.for_activity = for_activity, .classes = classes};
    labels->parser = fog_log_parser_new(fog_input_name(input), add_record, labels);
    bool ok = fog_log_parse_input(labels->parser, input, err) &&
              (labels->count || fog_fail_at(err, fog_input_name(input), 0, "none of this log's flows has a 'label'"));
    fog_log_parser_free(labels->parser);
    if (!ok) {
        fog_logged_labels_free(labels);
        return NULL;
    }
    qsort(labels->entries, labels->count, sizeof *labels->entries, compare);
    labels->votes = fog_alloc(classes->count + 1, sizeof *labels->votes);
    return labels;
}

void fog_logged_labels_free(struct fog_logged_labels *labels)
{
    if (labels) {
        free(labels->entries);
        free(labels->votes);
        free(labels);
    }
}

/* The place of the first entry that sorts after this key and start. */
static size_t place_after(const struct fog_logged_labels *labels, uint64_t key, int64_t first)
{
    const struct entry wanted = {key, first, .line = UINT32_MAX};
    size_t low = 0;
    for (size_t high = labels->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare(&labels->entries[middle], &wanted) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool goes_to(const struct entry *entry, const struct fog_destination *to)
{
    return (to->many_protocols || entry->protocol == to->protocol) &&
           (!fog_destination_has_port(to) || entry->port == to->port);
}

/* Returns NULL if no flow of the log overlaps the row, widened by 'slack'. */
static const struct entry *vote(struct fog_logged_labels *labels, const struct fog_label_query *query, int64_t slack)
{
    uint64_t key = query->tuple ? key_of_connection(query->tuple)
                                : key_of_parties(query->address, query->is_many[FOG_ACTOR], query->is_many[FOG_TARGET]);
    size_t end = place_after(labels, key, query->last + slack), start = end;
    const struct entry *winner = NULL;
    for (; start > 0 && end - start < MOST_LOOKED_AT && labels->entries[start - 1].key == key; start--) {
        struct entry *entry = &labels->entries[start - 1];
        if (entry->last + slack >= query->first && (query->tuple || goes_to(entry, &query->destination))) {
            entry->has_matched = true;
            labels->votes[entry->class]++;
            winner = !winner || labels->votes[entry->class] >= labels->votes[winner->class] ? entry : winner;
        }
    }
    for (size_t i = start; i < end; i++) {
        labels->votes[labels->entries[i].class] = 0;
    }
    return winner;
}

size_t fog_logged_labels_find(struct fog_logged_labels *labels, const struct fog_label_query *query)
{
    const struct entry *winner = vote(labels, query, FOG_MICROSECOND);
    winner = winner ? winner : vote(labels, query, SLACK);
    return winner ? (size_t)winner->class - 1 : FOG_NONE;
}

bool fog_logged_labels_report(const struct fog_logged_labels *labels, const char *path)
{
    if (labels->for_activity) {
        return false; /* Most flows are part of no activity row. */
    }
    size_t n_idle = 0, first_line = SIZE_MAX;
    for (const struct entry *entry = labels->entries; entry < labels->entries + labels->count; entry++) {
        if (!entry->has_matched) {
            n_idle++;
            first_line = FOG_MIN(first_line, entry->line);
        }
    }
    struct fog_phrase total = fog_phrase_count((double)labels->count);
    if (n_idle) {
        fog_warn("%s: %s of %s labelled flows matched nothing, the first on line %zu", path,
                 fog_phrase_count((double)n_idle).text, total.text, first_line);
    } else {
        fog_note("%s: 0 of %s labelled flows matched nothing", path, total.text);
    }
    return n_idle;
}
