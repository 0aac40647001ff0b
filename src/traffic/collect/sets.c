/* NetFlow v9 (RFC 3954) and IPFIX (RFC 7011): a header, then sets of templates and of the data that they describe. */
#include "traffic/collect/elements.h"

enum {
    V9_TEMPLATES = 0,
    V9_OPTION_TEMPLATES = 1,
    IPFIX_TEMPLATES = 2,
    IPFIX_OPTION_TEMPLATES = 3,
    FIRST_DATA_SET = 256,
    SET_HEADER = 4,
    FIELD_SPECIFIER = 4,
    IPFIX_HEADER = 16,
    ENTERPRISE_BIT = 0x8000,
    V9_INTERFACE_SCOPE = 2,
    INGRESS_INTERFACE = 10,
    LARGEST_HELD = 9000,
};

static void read_data(const struct fog_message *message, const struct fog_template *template, struct fog_cursor in)
{
    if (!template->least_size) {
        fog_message_trouble(message, FOG_EXPORT_BAD_TEMPLATE);
        return;
    }
    while (in.left >= template->least_size) { /* Less is padding. */
        fog_elements_read(message, template, &in);
    }
}

static void hold(const struct fog_message *message, uint16_t id, struct fog_cursor in)
{
    struct fog_export_decoder *decoder = message->decoder;
    fog_message_trouble(message, FOG_EXPORT_NO_TEMPLATE);
    if (in.left > LARGEST_HELD) {
        decoder->totals->dropped++;
        return;
    }
    struct fog_held_set *set = &decoder->held[decoder->n_ever_held++ % FOG_MOST_HELD_SETS];
    decoder->totals->dropped += set->bytes != NULL;
    free(set->bytes);
    *set = (struct fog_held_set){*message, id, fog_alloc(in.left, 1), in.left};
    fog_cursor_copy(&in, set->bytes, set->size);
}

static void read_held(const struct fog_message *latest)
{
    struct fog_export_decoder *decoder = latest->decoder;
    for (size_t i = 0; decoder->n_ever_held && i < FOG_MOST_HELD_SETS; i++) {
        struct fog_held_set *set = &decoder->held[(decoder->n_ever_held + i) % FOG_MOST_HELD_SETS];
        const struct fog_template *template = set->bytes ? fog_template_find(&set->message, set->id) : NULL;
        if (template) {
            set->message.sink = latest->sink;
            read_data(&set->message, template, fog_cursor_over(set->bytes, set->size));
            free(set->bytes);
            set->bytes = NULL;
        }
    }
}

static void read_field(const struct fog_message *message, struct fog_cursor *in, bool is_v9_scope,
                       struct fog_template *template)
{
    uint16_t id = fog_cursor_be16(in), size = fog_cursor_be16(in);
    uint32_t enterprise = 0;
    if (is_v9_scope) { /* These have numbers of their own. */
        id = id == V9_INTERFACE_SCOPE ? INGRESS_INTERFACE : 0;
    } else if (message->exporter.version == FOG_IPFIX && id & ENTERPRISE_BIT) {
        id &= ~ENTERPRISE_BIT;
        enterprise = fog_cursor_be32(in);
    }
    if (size && template->n_fields < FOG_MOST_FIELDS) {
        template->fields[template->n_fields++] = (struct fog_template_field){size, fog_element_meaning(enterprise, id)};
        template->least_size += size == FOG_VARIABLE_SIZE ? 1 : size;
    }
}

static void read_templates(const struct fog_message *message, uint16_t set, struct fog_cursor in)
{
    bool is_ipfix = message->exporter.version == FOG_IPFIX;
    /* In IPFIX the set's own number withdraws all templates.  Any other small one is padding. */
    for (uint16_t id;
         in.left >= SET_HEADER && ((id = fog_cursor_be16(&in)) >= FIRST_DATA_SET || (is_ipfix && id == set));) {
        struct fog_template template = {.is_of_options = set == V9_OPTION_TEMPLATES || set == IPFIX_OPTION_TEMPLATES};
        size_t count = fog_cursor_be16(&in), n_v9_scopes = 0;
        if (set == V9_OPTION_TEMPLATES) { /* It gives two sizes in bytes. */
            n_v9_scopes = count / FIELD_SPECIFIER;
            count = n_v9_scopes + fog_cursor_be16(&in) / FIELD_SPECIFIER;
        } else if (set == IPFIX_OPTION_TEMPLATES && count) {
            fog_cursor_be16(&in); /* How many of them are scopes. */
        }
        for (size_t i = 0; i < count && !in.overrun; i++) {
            read_field(message, &in, i < n_v9_scopes, &template);
        }
        if (in.overrun) {
            fog_message_trouble(message, FOG_EXPORT_MALFORMED);
            return;
        }
        template.least_size = count <= FOG_MOST_FIELDS ? template.least_size : 0;
        bool is_withdrawal = is_ipfix && !count && (id == set || fog_template_find(message, id));
        if (!is_withdrawal) { /* Over UDP they must be ignored. */
            fog_template_keep(message, id, &template);
        }
    }
}

static void read_sets(const struct fog_message *message, struct fog_cursor *in)
{
    uint16_t first_template_set = message->exporter.version == FOG_IPFIX ? IPFIX_TEMPLATES : V9_TEMPLATES;
    bool has_templates = false;
    while (in->left >= SET_HEADER) {
        uint16_t id = fog_cursor_be16(in), size = fog_cursor_be16(in);
        if (!id && !size) {
            break; /* Padding. */
        }
        struct fog_cursor set = fog_cursor_part(in, size < SET_HEADER ? SIZE_MAX : (size_t)size - SET_HEADER);
        const struct fog_template *template;
        if (in->overrun) {
            break;
        }
        if (id == first_template_set || id == first_template_set + 1) {
            read_templates(message, id, set);
            has_templates = true;
        } else if (id < FIRST_DATA_SET) {
            message->decoder->totals->skipped++;
        } else if ((template = fog_template_find(message, id))) {
            read_data(message, template, set);
        } else {
            hold(message, id, set);
        }
    }
    in->left = 0;
    if (has_templates) {
        read_held(message); /* Last, so that the message's options apply to them. */
    }
}

void fog_netflow9_read(struct fog_message *message, struct fog_cursor *in)
{
    fog_cursor_be16(in); /* The number of records, which exporters count in different ways. */
    message->uptime = fog_cursor_be32(in);
    int64_t seconds = fog_cursor_be32(in);
    fog_cursor_be32(in); /* The sequence number. */
    message->exporter.domain = fog_cursor_be32(in);
    fog_message_set_clock(message, seconds * FOG_SECOND);
    read_sets(message, in);
}

void fog_ipfix_read(struct fog_message *message, struct fog_cursor *in)
{
    uint16_t size = fog_cursor_be16(in);
    int64_t seconds = fog_cursor_be32(in);
    fog_cursor_be32(in); /* The sequence number. */
    message->exporter.domain = fog_cursor_be32(in);
    fog_message_set_clock(message, seconds * FOG_SECOND);
    struct fog_cursor sets = fog_cursor_part(in, size < IPFIX_HEADER ? SIZE_MAX : (size_t)size - IPFIX_HEADER);
    read_sets(message, &sets);
    in->overrun |= sets.overrun;
}
