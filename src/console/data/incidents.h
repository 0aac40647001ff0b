/* Incidents in the database.  Results last until the unit of work ends. */
#pragma once

#include "console/data/db.h"

/* An incident's number divided by this is the second in which it began. */
enum { FOG_NUMBERS_A_SECOND = 4096 };

/* Stores the records of an array of {"sensor", "record"}.  A repeat changes nothing, and no opening undoes a closing.
 */
void fog_incidents_store(struct fog_db *db, const json_t *alerts);

/* As the API shows it, with its EVE record as "record".  NULL if there is none. */
json_t *fog_incident_get(struct fog_db *db, json_int_t number);
/* Likewise without the record, the evidence and the samples. */
json_t *fog_incident_summary(struct fog_db *db, json_int_t number);

/* A 'user' of NULL takes it back.  Returns whether that changed anything. */
bool fog_incident_acknowledge(struct fog_db *db, json_int_t number, const char *user);
/* 'mark' is "true", "false", "other" with a 'kind', or NULL to take it back. */
void fog_incident_mark(struct fog_db *db, json_int_t number, const char *mark, const char *kind, const char *user);
