/* Anonymizes JSON member by member.  Only the members listed here keep any of their text. */
#include "traffic/anonymize/anonymizer.h"

enum treatment { NAME, KEEP, ID, PROSE, FILTER };

static const char *const members[] = {
    /* The program's own words, times, and what the operator has named in the configuration. */
    [KEEP] = ("timestamp,first,last,start,end,event_type,proto,action,signature,category,state,kind,role,rows,feature,"
              "features,host,in_iface,vertical,enforcer,drivers"),
    [ID] = "id",
    /* In these a name from the network must stand in double quotes, unless it is sure to have a dot. */
    [PROSE] = "reasons,reason,traffic,normal",
    [FILTER] = "filter",
};

/* An object's members take on its treatment only if that is KEEP. */
static enum treatment treatment_of(const char *member, enum treatment outer)
{
    for (enum treatment treatment = KEEP; treatment < FOG_COUNT(members); treatment++) {
        if (fog_text_listed(members[treatment], member)) {
            return treatment;
        }
    }
    return outer == KEEP ? KEEP : NAME;
}

static bool is_address(const char *text)
{
    struct fog_prefix prefix;
    struct fog_mac mac;
    return fog_prefix_parse(text, &prefix) || fog_mac_parse(text, &mac);
}

static json_t *anonymize_string(struct fog_anonymizer *anonymizer, const char *text, enum treatment treatment)
{
    static const unsigned names[] = {[PROSE] = FOG_NAMES_QUOTED | FOG_NAMES_DOTTED, [FILTER] = FOG_NAMES_QUOTED};
    if (treatment == ID) {
        return json_string(fog_anonymize_id(anonymizer, text).text);
    }
    if (treatment == NAME && *text && !is_address(text)) {
        return json_string(fog_anonymize_name(anonymizer, fog_span_of(text)).text);
    }
    struct fog_buffer out = {0};
    fog_anonymize_text(anonymizer, text, names[treatment], &out);
    json_t *string = json_string(fog_buffer_text(&out));
    fog_buffer_free(&out);
    return string;
}

static json_t *anonymize(struct fog_anonymizer *anonymizer, const json_t *value, enum treatment treatment)
{
    if (json_is_string(value)) {
        return anonymize_string(anonymizer, json_string_value(value), treatment);
    }
    if (json_is_array(value)) {
        json_t *array = json_array();
        for (size_t i = 0; i < json_array_size(value); i++) {
            json_array_append_new(array, anonymize(anonymizer, json_array_get(value, i), treatment));
        }
        return array;
    }
    if (!json_is_object(value)) {
        return json_deep_copy(value);
    }
    json_t *object = json_object();
    const char *member;
    const json_t *inner;
    json_object_foreach((json_t *)value, member, inner)
    {
        json_object_set_new(object, member, anonymize(anonymizer, inner, treatment_of(member, treatment)));
    }
    return object;
}

json_t *fog_anonymize_record(struct fog_anonymizer *anonymizer, json_t *record)
{
    if (!anonymizer) {
        return record;
    }
    json_t *result = anonymize(anonymizer, record, NAME);
    json_decref(record);
    return result;
}
