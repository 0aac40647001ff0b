/* Finds the addresses, MACs and names in a text, such as an incident's reason or a Wireshark filter. */
#include <ctype.h>

#include "traffic/anonymize/anonymizer.h"

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || (unsigned char)character >= 0x80 ||
           (character && strchr(":._-", character));
}

/* Adds what stands for 'span' if that is an address or a MAC, and returns whether it is. */
static bool add_address(struct fog_anonymizer *anonymizer, struct fog_span span, struct fog_buffer *out)
{
    char text[FOG_ADDRESS_TEXT];
    struct fog_address address;
    struct fog_mac mac;
    if (span.size >= sizeof text) {
        return false;
    }
    *(char *)mempcpy(text, span.bytes, span.size) = '\0';
    if (fog_address_parse(text, &address)) {
        address = fog_anonymize_address(anonymizer, &address);
        fog_buffer_add_text(out, fog_address_text(&address, text));
        return true;
    }
    if (fog_mac_parse(text, &mac)) {
        mac = fog_anonymize_mac(anonymizer, &mac);
        fog_buffer_add_text(out, fog_mac_text(&mac, text));
        return true;
    }
    return false;
}

/* Adds the longest address that 'word' starts with, as in 10.0.0.9:80 or "fd00::1.", and returns its length or 0. */
static size_t add_leading_address(struct fog_anonymizer *anonymizer, struct fog_span word, struct fog_buffer *out)
{
    for (size_t size = FOG_MIN(word.size, FOG_ADDRESS_TEXT); size > 2; size--) {
        bool is_whole = size == word.size || !isalnum((unsigned char)word.bytes[size]);
        if (is_whole && add_address(anonymizer, (struct fog_span){word.bytes, size}, out)) {
            return size;
        }
    }
    return 0;
}

/* A number such as 1.5 or a time has no letter right after its dot. */
static bool is_dotted_name(struct fog_span word)
{
    bool has_dot = false;
    for (size_t i = 0; i < word.size; i++) {
        if (has_dot && (isalpha((unsigned char)word.bytes[i]) || (unsigned char)word.bytes[i] >= 0x80)) {
            return true;
        }
        has_dot |= word.bytes[i] == '.';
    }
    return false;
}

static void add_word(struct fog_anonymizer *anonymizer, struct fog_span word, unsigned names, struct fog_buffer *out)
{
    if (names & FOG_NAMES_DOTTED && is_dotted_name(word)) {
        size_t size = word.size;
        while (strchr(".:", word.bytes[size - 1])) {
            size--;
        }
        struct fog_span name = {word.bytes, size};
        if (!add_address(anonymizer, name, out)) {
            fog_buffer_add_text(out, fog_anonymize_name(anonymizer, name).text);
        }
        fog_buffer_add(out, word.bytes + size, word.size - size);
        return;
    }
    for (size_t at = 0; at < word.size;) {
        bool may_start = at == 0 || !isalnum((unsigned char)word.bytes[at - 1]);
        size_t size =
            may_start ? add_leading_address(anonymizer, (struct fog_span){word.bytes + at, word.size - at}, out) : 0;
        if (!size) {
            fog_buffer_add_char(out, word.bytes[at]);
        }
        at += FOG_MAX(size, 1);
    }
}

/* A name can hold quotes itself, and a line that was cut short lacks the last one.  So all up to the last quote is
 * names, of which a list has several.  Returns what follows. */
static const char *add_quoted(struct fog_anonymizer *anonymizer, const char *text, struct fog_buffer *out)
{
    const char *last = strrchr(text, '"'), *next = strstr(text + 1, "\", \"");
    const char *end = next && next + 3 < last ? next : last > text ? last : strchr(text, '\0');
    struct fog_span name = {text + 1, (size_t)(end - text - 1)};
    fog_buffer_printf(out, "\"%s\"", fog_anonymize_name(anonymizer, name).text);
    return end + (*end != '\0');
}

void fog_anonymize_text(struct fog_anonymizer *anonymizer, const char *text, unsigned names, struct fog_buffer *out)
{
    if (!anonymizer) {
        fog_buffer_add_text(out, text);
        return;
    }
    while (*text) {
        size_t size = 0;
        while (is_word_character(text[size])) {
            size++;
        }
        if (size) {
            add_word(anonymizer, (struct fog_span){text, size}, names, out);
            text += size;
        } else if (*text == '"' && names & FOG_NAMES_QUOTED) {
            text = add_quoted(anonymizer, text, out);
        } else {
            fog_buffer_add_char(out, *text++);
        }
    }
}
