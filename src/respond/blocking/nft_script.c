#include "respond/blocking/nft_script.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/clock.h"
#include "respond/blocking/rule.h"

enum {
    PACE_FACTOR = 5 /* Traffic that a limit knows may go this many times as fast, for each pair of hosts. */
};

static const struct family {
    int number;
    const char *header, *type;
    uint32_t lead; /* Bits of our addresses that come before its own. */
} families[] = {{6, "ip6", "ipv6_addr", 0}, {4, "ip", "ipv4_addr", 96}};

struct fog_nft_shape fog_nft_shape_of(const struct fog_rule *rule)
{
    const struct family *family = &families[fog_rule_is_v4(rule)];
    struct fog_nft_shape shape = {.rule = *rule};
    char *end = shape.name + sprintf(shape.name, "%s%d", fog_action_name(rule->action), family->number);
    if (rule->source.bits) {
        end += sprintf(end, "_from%u", (uint8_t)(rule->source.bits - family->lead));
    }
    if (rule->destination.bits) {
        end += sprintf(end, "_to%u", (uint8_t)(rule->destination.bits - family->lead));
    }
    stpcpy(stpcpy(end, rule->protocol ? "_proto" : ""), rule->port ? "_port" : "");
    return shape;
}

static struct fog_prefix prefix_named(const char *name, const char *word, const struct family *family)
{
    const char *found = strstr(name, word);
    uint32_t bits = found ? family->lead + (uint32_t)FOG_MIN(strtoul(found + strlen(word), NULL, 10), 128) : 0;
    return found && family->lead ? (struct fog_prefix){fog_address_v4(0), bits} : (struct fog_prefix){.bits = bits};
}

bool fog_nft_shape_named(const char *name, struct fog_nft_shape *shape)
{
    const struct family *family = &families[strstr(name, "drop4") || strstr(name, "limit4")];
    *shape = fog_nft_shape_of(&(struct fog_rule){
        .source = prefix_named(name, "_from", family),
        .destination = prefix_named(name, "_to", family),
        .action = name[0] == 'd' ? FOG_DROP : FOG_LIMIT,
        .protocol = strstr(name, "_proto") != NULL,
        .port = strstr(name, "_port") != NULL,
    });
    return strcmp(shape->name, name) == 0;
}

/* The three ways to write a set's key. */
struct key {
    struct fog_buffer types, match, values;
};

static void add_field(struct key *key, const char *type, const char *match, const char *value)
{
    const char *dot = key->types.size ? " . " : "";
    fog_buffer_printf(&key->types, "%s%s", dot, type);
    fog_buffer_printf(&key->match, "%s%s", dot, match);
    fog_buffer_printf(&key->values, "%s%s", dot, value);
}

static void add_address(struct key *key, const struct family *family, const char *lead, const char *end,
                        const struct fog_prefix *prefix)
{
    char match[96], text[FOG_ADDRESS_TEXT];
    struct fog_address ones = fog_address_v4(UINT32_MAX);
    memset(ones.bytes, 0xff, family->lead ? 0 : sizeof ones.bytes);
    struct fog_prefix mask = fog_prefix_of(&ones, prefix->bits);
    if (prefix->bits < 128) {
        snprintf(match, sizeof match, "(%s%s %s & %s)", lead, family->header, end,
                 fog_address_text(&mask.address, text));
    } else {
        snprintf(match, sizeof match, "%s%s %s", lead, family->header, end);
    }
    add_field(key, family->type, match, fog_address_text(&prefix->address, text));
}

/* 'as_sent' matches the destination that a packet had before a port forward changed it. */
static struct key key_of(const struct fog_rule *rule, bool as_sent)
{
    const struct family *family = &families[fog_rule_is_v4(rule)];
    struct key key = {0};
    char number[8];
    if (rule->source.bits) {
        add_address(&key, family, "", "saddr", &rule->source);
    }
    if (rule->destination.bits) {
        add_address(&key, family, as_sent ? "ct original " : "", "daddr", &rule->destination);
    }
    if (rule->protocol) {
        snprintf(number, sizeof number, "%u", rule->protocol);
        add_field(&key, "inet_proto", "meta l4proto", number);
    }
    if (rule->port) {
        snprintf(number, sizeof number, "%u", rule->port);
        add_field(&key, "inet_service", as_sent ? "ct original proto-dst" : "th dport", number);
    }
    return key;
}

static void free_key(struct key *key)
{
    fog_buffer_free(&key->types);
    fog_buffer_free(&key->match);
    fog_buffer_free(&key->values);
}

struct writer {
    struct fog_buffer *script;
    uint64_t rate;
    size_t n_rules;
};

FOG_PRINTF(3, 4) static void add_rule(struct writer *writer, const char *chain, const char *format, ...)
{
    char rule[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rule, sizeof rule, format, arguments);
    va_end(arguments);
    fog_buffer_printf(writer->script, "add rule " FOG_NFT_TABLE " %s %s\n", chain, rule);
    writer->n_rules++;
}

/* 'set' gets a token bucket for each value of 'match', and what overflows one is dropped. */
static void add_meter(struct writer *writer, const char *chain, const char *condition, const char *set,
                      const char *types, const char *match, uint64_t rate)
{
    fog_buffer_printf(writer->script,
                      "add set " FOG_NFT_TABLE " %s { type %s; flags dynamic,timeout; timeout 5s; size 16384; }\n", set,
                      types);
    add_rule(writer, chain,
             "%s update @%s { %s limit rate over %" PRIu64 "/second burst %" PRIu64 " packets } counter drop",
             condition, set, match, rate, 2 * rate);
}

/* A limit lets the attack's own traffic trickle, and tells ordinary traffic from it as well as a firewall can. */
static void write_limit(struct writer *writer, const struct fog_nft_shape *shape, struct key *key, const char *hit)
{
    const struct fog_rule *rule = &shape->rule;
    const struct family *family = &families[fog_rule_is_v4(rule)];
    const char *ip = family->header;
    /* With all three named, even a flow that gets answers is most likely the attack. */
    bool is_exact = rule->source.bits && rule->destination.bits && rule->port;
    add_rule(writer, "limits", "%s ct state established meta l4proto udp %s", hit, is_exact ? "goto paced" : "accept");
    add_rule(writer, "limits", "%s ct state established meta l4proto != tcp goto paced", hit);
    if (!is_exact) {
        add_rule(writer, "limits", "%s meta l4proto tcp %s saddr . %s daddr . th dport @regulars%d goto paced", hit, ip,
                 ip, family->number);
    }
    if (!rule->source.bits) { /* A real client sends its SYN again, and a forger moves on. */
        add_rule(writer, "limits", "%s meta l4proto tcp %s saddr . th sport @tried%d goto paced", hit, ip,
                 family->number);
        add_rule(writer, "limits", "%s meta l4proto tcp add @tried%d { %s saddr . th sport }", hit, family->number, ip);
    }
    char meter[sizeof shape->name + sizeof "_rate"];
    snprintf(meter, sizeof meter, "%s_rate", shape->name);
    add_meter(writer, "limits", hit, meter, key->types.bytes, key->match.bytes, writer->rate);
}

static void write_shape(struct writer *writer, const struct fog_nft_shape *shape, bool as_sent)
{
    struct key key = key_of(&shape->rule, as_sent);
    char hit[320];
    snprintf(hit, sizeof hit, "%s%s @%s", as_sent ? "ct status dnat meta l4proto { tcp, udp } " : "",
             fog_buffer_text(&key.match), shape->name);
    fog_buffer_printf(writer->script, "add set " FOG_NFT_TABLE " %s { type %s; flags timeout; }\n", shape->name,
                      fog_buffer_text(&key.types));
    if (shape->rule.action == FOG_DROP) {
        add_rule(writer, "drops", "%s counter drop", hit);
    } else {
        write_limit(writer, shape, &key, hit);
    }
    free_key(&key);
}

static void write_family(struct writer *writer, const struct family *family, const struct fog_nft_table *table)
{
    const char *ip = family->header, *type = family->type;
    int number = family->number;
    fog_buffer_printf(
        writer->script,
        "table " FOG_NFT_TABLE " {\n"
        "  set spared%d { type %s; flags interval; auto-merge; }\n"
        "  set regulars%d { type %s . %s . inet_service; flags dynamic,timeout; timeout 1h; size 16384; }\n"
        "  set tried%d { type %s . inet_service; flags dynamic,timeout; timeout 4s; size 32768; }\n"
        "}\n"
        "flush set " FOG_NFT_TABLE " spared%d\n",
        number, type, number, type, type, number, type, number);
    char text[FOG_PREFIX_TEXT];
    fog_buffer_printf(writer->script, "add element " FOG_NFT_TABLE " spared%d { %s", number,
                      family->lead ? "0.0.0.0" : "::");
    for (const struct fog_prefix *spared = table->spared; spared < table->spared + table->n_spared; spared++) {
        if (family == &families[fog_address_is_v4(&spared->address)]) {
            fog_buffer_printf(writer->script, ", %s", fog_prefix_text(spared, text));
        }
    }
    fog_buffer_add_text(writer->script, " }\n");
    add_rule(writer, "screen", "%s saddr @spared%d accept", ip, number);
    /* Clients that have finished a connection to a service in the last hour. */
    add_rule(writer, "screen",
             "tcp flags & (fin | rst) != 0 ct status assured ct direction original "
             "update @regulars%d { %s saddr . %s daddr . tcp dport }",
             number, ip, ip);

    char set[16], types[32], match[32];
    snprintf(set, sizeof set, "pace%d", number);
    snprintf(types, sizeof types, "%s . %s", type, type);
    snprintf(match, sizeof match, "%s saddr . %s daddr", ip, ip);
    add_meter(writer, "paced", "", set, types, match, PACE_FACTOR * writer->rate);
}

size_t fog_nft_write_table(struct fog_buffer *script, const struct fog_nft_table *table)
{
    struct writer writer = {script, table->rate, 0};
    fog_buffer_add_text(script, "table " FOG_NFT_TABLE " {\n"
                                "  chain input { type filter hook input priority -10; policy accept; }\n"
                                "  chain forward { type filter hook forward priority -10; policy accept; }\n"
                                "  chain screen {}\n  chain drops {}\n  chain limits {}\n  chain paced {}\n"
                                "}\n"
                                "flush table " FOG_NFT_TABLE "\n");
    add_rule(&writer, "input", "iif != lo jump screen");
    add_rule(&writer, "forward", "jump screen");
    for (size_t i = 0; i < FOG_COUNT(families); i++) {
        write_family(&writer, &families[i], table);
    }
    add_rule(&writer, "paced", "accept");
    add_rule(&writer, "screen", "jump drops");
    add_rule(&writer, "screen", "ct direction reply accept");
    add_rule(&writer, "screen", "ct state related accept");
    add_rule(&writer, "screen", "ct state established tcp flags & (syn | ack) != syn accept");
    add_rule(&writer, "screen", "icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } ip6 hoplimit 255 accept");
    add_rule(&writer, "screen", "jump limits");
    /* A limit without a source lets more pass, so those with one come first. */
    for (int has_source = 1; has_source >= 0; has_source--) {
        for (size_t i = 0; i < table->n_shapes; i++) {
            const struct fog_rule *rule = &table->shapes[i].rule;
            for (int as_sent = 0; !!rule->source.bits == has_source && as_sent <= !!rule->destination.bits; as_sent++) {
                write_shape(&writer, &table->shapes[i], as_sent);
            }
        }
    }
    return writer.n_rules;
}

/* Adding an element again does not renew it, and deleting an absent one fails. */
void fog_nft_write_element(struct fog_buffer *script, const struct fog_rule *rule, int64_t time_left)
{
    struct key key = key_of(rule, false);
    struct fog_nft_shape shape = fog_nft_shape_of(rule);
    const char *values = fog_buffer_text(&key.values);
    fog_buffer_printf(script, "add element " FOG_NFT_TABLE " %s { %s }\ndelete element " FOG_NFT_TABLE " %s { %s }\n",
                      shape.name, values, shape.name, values);
    if (time_left > 0) { /* nft refuses numbers of more than eight digits. */
        fog_buffer_printf(script, "add element " FOG_NFT_TABLE " %s { %s timeout %" PRId64 "s%" PRId64 "ms }\n",
                          shape.name, values, time_left / FOG_SECOND, time_left % FOG_SECOND / FOG_MILLISECOND + 1);
    }
    free_key(&key);
}

static bool read_address(const json_t *value, struct fog_prefix *prefix)
{
    return json_is_string(value) && fog_address_parse(json_string_value(value), &prefix->address);
}

bool fog_nft_read_element(const struct fog_nft_shape *shape, const json_t *element, struct fog_rule_status *status)
{
    json_t *value;
    json_int_t seconds;
    if (json_unpack((json_t *)element, "{s{so sI}}", "elem", "val", &value, "expires", &seconds) != 0) {
        return false;
    }
    /* nft rounds down. */
    *status = (struct fog_rule_status){shape->rule, FOG_RULE_HELD, (seconds + 1) * FOG_SECOND, NULL};
    struct fog_rule *rule = &status->rule;
    const json_t *fields = json_object_get(value, "concat");
    size_t next = 0;
    bool ok = !rule->source.bits || read_address(fields ? json_array_get(fields, next++) : value, &rule->source);
    ok &= !rule->destination.bits || read_address(fields ? json_array_get(fields, next++) : value, &rule->destination);
    rule->protocol = rule->protocol ? (uint16_t)json_integer_value(json_array_get(fields, next++)) : 0;
    rule->port = rule->port ? (uint16_t)json_integer_value(json_array_get(fields, next)) : 0;
    return ok;
}
