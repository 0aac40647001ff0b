#include "traffic/export/activity_csv.h"

#include "base/digits.h"
#include "base/text.h"

void fog_activity_csv_init(struct fog_activity_csv *csv, const struct fog_scope *const *scopes, size_t count)
{
    *csv = (struct fog_activity_csv){0};
    for (size_t scope = 0; scope < count; scope++) {
        struct fog_feature_column own[FOG_MOST_FEATURES];
        for (size_t i = 0, n_own = fog_scope_columns(scopes[scope], own); i < n_own; i++) {
            size_t column = 0;
            while (column < csv->n_columns && strcmp(csv->columns[column].name, own[i].name) != 0) {
                column++;
            }
            csv->columns[column] = own[i];
            csv->n_columns = FOG_MAX(csv->n_columns, column + 1);
            csv->place[fog_scope_number(scopes[scope])][column] = i + 1;
        }
    }
}

void fog_activity_csv_header(const struct fog_activity_csv *csv, struct fog_buffer *out)
{
    fog_buffer_add_text(out, "scope,start,end,src_ip,dest_ip,subject");
    for (size_t column = 0; column < csv->n_columns; column++) {
        fog_buffer_printf(out, ",%s", csv->columns[column].name);
    }
}

static void add_subject(struct fog_anonymizer *anonymizer, const struct fog_activity_row *row, struct fog_buffer *out)
{
    const struct fog_scope *scope = row->scope;
    const struct fog_subject *subject = row->subject;
    char time[FOG_TIME_TEXT], address[FOG_ADDRESS_TEXT];
    fog_buffer_printf(out, "%s,%s,", scope->name, fog_time_text(row->first, time));
    fog_buffer_printf(out, "%s,", fog_time_text(row->last, time));
    for (int role = FOG_ACTOR; role <= FOG_TARGET; role++) {
        const struct fog_address *real = &subject->key.address[role];
        struct fog_address shown = anonymizer ? fog_anonymize_address(anonymizer, real) : *real;
        bool is_many = role == FOG_ACTOR ? scope->any_actor : scope->any_target;
        fog_buffer_printf(out, "%s,", is_many ? "" : fog_address_text(&shown, address));
    }
    if (scope->topic) {
        const char *topic = scope->topic(&row->window);
        fog_text_add_csv(out, anonymizer ? fog_anonymize_name(anonymizer, fog_span_of(topic)).text : topic);
    } else if (fog_destination_has_port(&subject->destination)) {
        fog_buffer_printf(out, "%u", subject->destination.port);
    }
}

void fog_activity_csv_row(const struct fog_activity_csv *csv, const struct fog_activity_row *row,
                          struct fog_buffer *out)
{
    size_t scope = fog_scope_number(row->scope);
    add_subject(csv->anonymizer, row, out);
    for (size_t column = 0; column < csv->n_columns; column++) {
        size_t place = csv->place[scope][column];
        float value = place ? row->features.values[place - 1] : NAN;
        fog_buffer_add_char(out, ',');
        if (isnan(value)) {
            continue;
        }
        if (csv->columns[column].categories) {
            fog_buffer_add_text(out, csv->columns[column].categories[(size_t)value]);
        } else if (value >= 0 && value < 1e9 && value == floorf(value)) {
            out->size = (size_t)(fog_digits(fog_buffer_room(out, FOG_DIGITS_ROOM), (uint64_t)value) - out->bytes);
        } else {
            fog_buffer_printf(out, "%.9g", value); /* All the digits, so that training sees what scanning will. */
        }
    }
}
