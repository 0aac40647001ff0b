#include "console/data/search.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"

enum { SHORTEST_START = 3, LONGEST_START = 24 };

struct word {
    struct fog_span text;
    bool is_address;
};

static bool is_letter(char byte)
{
    return isalnum((unsigned char)byte) || byte & 0x80;
}

/* The size of the address, or the start of one, that 'text' begins with; or 0. */
static size_t address_size(const char *text, const char *alphabet, char separator)
{
    size_t size = strspn(text, alphabet);
    if (!memchr(text, separator, size) || is_letter(text[size])) {
        return 0;
    }
    while (text[size - 1] == separator) {
        size--;
    }
    return size;
}

static bool next_word(const char **text, struct word *word)
{
    while (*text && **text && !is_letter(**text)) {
        (*text)++;
    }
    if (!*text || !**text) {
        return false;
    }
    size_t size = address_size(*text, "0123456789.", '.');
    size = size ? size : address_size(*text, "0123456789abcdefABCDEF:", ':');
    word->is_address = size;
    while (!word->is_address && is_letter((*text)[size])) {
        size++;
    }
    word->text = (struct fog_span){*text, size};
    *text += size;
    return true;
}

size_t fog_search_count_words(const char *text)
{
    size_t count = 0;
    for (struct word word; next_word(&text, &word);) {
        count++;
    }
    return count;
}

/* The quotes are for queries.  No word holds one. */
static void add_term(struct fog_buffer *terms, struct fog_span text, const char *quote)
{
    fog_buffer_add_text(terms, quote);
    fog_buffer_add(terms, text.bytes, text.size);
    fog_buffer_add_text(terms, quote);
    fog_buffer_add_char(terms, ' ');
}

static void add_words(struct fog_buffer *terms, const char *text, const char *quote)
{
    for (struct word word; next_word(&text, &word);) {
        add_term(terms, word.text, quote);
    }
}

/* With the starts of its words, since a search by prefix would have to merge the lists of countless words. */
static void add_name(struct fog_buffer *terms, const char *text)
{
    for (struct word word; next_word(&text, &word);) {
        const char *bytes = word.text.bytes;
        for (size_t size = 1; size < word.text.size; size++) {
            bool is_start = word.is_address ? !is_letter(bytes[size]) && is_letter(bytes[size - 1])
                                            : size >= SHORTEST_START && size <= LONGEST_START &&
                                                  (bytes[size] & 0xc0) != 0x80 && !isdigit((unsigned char)*bytes);
            if (is_start) {
                add_term(terms, (struct fog_span){bytes, size}, "");
            }
        }
        add_term(terms, word.text, "");
    }
}

/* No word starts with an underscore. */
static void add_filter(struct fog_buffer *terms, const char *name, const char *value)
{
    if (value) {
        fog_buffer_printf(terms, "_%" PRIx64 " ", fog_hash(value, strlen(value), fog_hash(name, strlen(name), 0)));
    }
}

static void add_filters(struct fog_buffer *terms, const json_t *incident)
{
    static const char *const members[] = {"kind", "sensor", "vertical", "state"};
    for (size_t i = 0; i < FOG_COUNT(members); i++) {
        add_filter(terms, members[i], fog_member_text(incident, members[i]));
    }
    const char *mark = fog_member_text(incident, "mark");
    bool is_blocked = json_is_true(json_object_get(json_object_get(incident, "block"), "enforced"));
    add_filter(terms, "mark", mark ? mark : "none");
    add_filter(terms, "severity", (char[]){'0' + fog_member_integer(incident, "severity"), '\0'});
    add_filter(terms, "status", json_is_true(json_object_get(incident, "waiting")) ? "waiting" : NULL);
    add_filter(terms, "status", fog_member_text(incident, "acknowledged_by") ? "acknowledged" : NULL);
    add_filter(terms, "blocked", is_blocked ? "yes" : "no");
}

static void add_party(struct fog_buffer *terms, const json_t *addresses, bool attacks)
{
    for (size_t i = 0; i < json_array_size(addresses); i++) {
        const char *address = json_string_value(json_array_get(addresses, i));
        add_name(terms, address);
        add_filter(terms, "address", address);
        add_filter(terms, "attacker", attacks ? address : NULL);
    }
}

void fog_search_index(struct fog_db *db, const json_t *incident)
{
    struct fog_buffer terms = {0};
    add_filters(&terms, incident);
    add_party(&terms, json_object_get(incident, "attackers"), true);
    add_party(&terms, json_object_get(incident, "victims"), false);

    const json_t *device = json_object_get(incident, "device"), *reasons = json_object_get(incident, "reasons");
    const char *names[] = {fog_member_text(incident, "kind"),     fog_member_text(incident, "sensor"),
                           fog_member_text(incident, "vertical"), fog_member_text(device, "name"),
                           fog_member_text(device, "vendor"),     fog_member_text(device, "mac")};
    for (size_t i = 0; i < FOG_COUNT(names); i++) {
        add_name(&terms, names[i]);
    }
    for (size_t i = 0; i < json_array_size(reasons); i++) {
        add_words(&terms, json_string_value(json_array_get(reasons, i)), "");
    }
    add_filter(&terms, "address", fog_member_text(device, "ip"));
    add_words(&terms, fog_member_text(incident, "id"), "");
    add_words(&terms, fog_member_text(incident, "proto"), "");
    if (json_object_get(incident, "dest_port")) {
        fog_buffer_printf(&terms, "%lld", fog_member_integer(incident, "dest_port"));
    }
    fog_db_run(db, "REPLACE INTO search(rowid, terms) VALUES (?, ?)", "Is", fog_member_integer(incident, "number"),
               fog_buffer_text(&terms));
    fog_buffer_free(&terms);
}

/* The further back a term's hundredth match lies, the rarer it is.  'terms' ends each with a blank. */
static const json_t *rarest_first(struct fog_db *db, const char *terms, json_int_t before)
{
    json_t *list = fog_db_hold(db, json_array());
    for (const char *end; (end = strchr(terms, ' ')); terms = end + 1) {
        json_array_append_new(list, json_stringn(terms, (size_t)(end - terms)));
    }
    return fog_db_run(db,
                      "SELECT value AS term FROM json_each(?1) ORDER BY (SELECT rowid FROM search"
                      " WHERE search MATCH value AND rowid < ?2 ORDER BY rowid DESC LIMIT 1 OFFSET 100)",
                      "OI", list, before);
}

/* Given a plain AND, the index walks all the lists side by side, even where two of them never meet.  Nested, it looks
 * into a common term's list only for what the rarer ones share.  "NOT _" excludes nothing, but keeps the nesting. */
static void add_nested(struct fog_buffer *query, const json_t *terms)
{
    for (size_t i = 0; i < json_array_size(terms); i++) {
        fog_buffer_add_char(query, '(');
    }
    for (size_t i = 0; i < json_array_size(terms); i++) {
        fog_buffer_printf(query, "%s%s)", i ? " NOT _ AND " : "", fog_member_text(json_array_get(terms, i), "term"));
    }
}

#define WITH_FOLDS(matches)                                                                                            \
    "SELECT number, (SELECT json_array(address, kind, severity, is_waiting) FROM attackers"                            \
    " WHERE address = outsider AND sensors > 1) AS 'fold'"                                                             \
    " FROM incidents WHERE number IN (" matches " rowid >= ?1 AND rowid < ?2 ORDER BY rowid DESC LIMIT ?3)"            \
    " ORDER BY number DESC"

json_t *fog_search_run(struct fog_db *db, const struct fog_search *search, size_t most)
{
    struct fog_buffer terms = {0}, query = {0};
    json_t *filters = (json_t *)search->filters;
    for (void *at = json_object_iter(filters); at; at = json_object_iter_next(filters, at)) {
        add_filter(&terms, json_object_iter_key(at), json_string_value(json_object_iter_value(at)));
    }
    add_words(&terms, search->words, "\"");
    add_nested(&query, rarest_first(db, fog_buffer_text(&terms), search->before));
    const char *sql = query.size ? WITH_FOLDS("SELECT rowid FROM search WHERE search MATCH ?4 AND")
                                 : WITH_FOLDS("SELECT rowid FROM incidents WHERE");
    json_t *matches = fog_db_run(db, sql, "IIIs*", search->from, search->before, (json_int_t)most,
                                 query.size ? fog_buffer_text(&query) : NULL);
    fog_buffer_free(&terms);
    fog_buffer_free(&query);
    return matches;
}
