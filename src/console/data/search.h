/* Finds incidents.  Each value that a filter can have is one more word in the full-text index, so any mix of filters
 * and search words is one intersection of lists that are already in the order of time. */
#pragma once

#include "console/data/db.h"

/* The names of the filters. */
#define FOG_FILTERS "kind,sensor,vertical,severity,state,status,mark,blocked,attacker,address"

enum { FOG_MOST_SEARCH_WORDS = 16 };

/* 'incident' is from fog_incident_get(). */
void fog_search_index(struct fog_db *db, const json_t *incident);

struct fog_search {
    const json_t *filters;   /* An object of texts. */
    const char *words;       /* Or NULL. */
    json_int_t from, before; /* Incidents' numbers. */
};

size_t fog_search_count_words(const char *text);

/* Returns up to 'most' matches, newest first, as {"number", "fold"}.  Those with the same text as "fold" can share a
 * line without one hiding another: they agree in kind, severity and need of attention, and many sensors have seen
 * their attacker. */
json_t *fog_search_run(struct fog_db *db, const struct fog_search *search, size_t most);
