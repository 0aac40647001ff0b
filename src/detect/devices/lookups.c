#include "detect/devices/lookups.h"

#include "base/memory.h"

void fog_lookups_add_domain(struct fog_lookups *lookups, uint32_t digest, const char *text)
{
    struct fog_domain *domain = &lookups->domains[digest % FOG_COUNT(lookups->domains)];
    if (domain->digest != digest) {
        *domain = (struct fog_domain){.digest = digest};
        memcpy(domain->text, text, strnlen(text, sizeof domain->text - 1));
    }
}

void fog_lookups_add(struct fog_lookups *lookups, const struct fog_dns *answer)
{
    for (size_t i = 0; i < FOG_COUNT(answer->networks) && answer->networks[i]; i++) {
        uint32_t network = answer->networks[i];
        lookups->networks[network % FOG_COUNT(lookups->networks)] = (struct fog_lookup){network, answer->domain_digest};
    }
    fog_lookups_add_domain(lookups, answer->domain_digest, answer->domain);
}

uint32_t fog_lookups_domain(const struct fog_lookups *lookups, uint32_t network)
{
    const struct fog_lookup *lookup = &lookups->networks[network % FOG_COUNT(lookups->networks)];
    return lookup->network == network ? lookup->domain : 0;
}

void fog_lookups_expect(const struct fog_lookups *lookups, uint32_t network)
{
    fog_prefetch(&lookups->networks[network % FOG_COUNT(lookups->networks)], 1);
}

const char *fog_lookups_text(const struct fog_lookups *lookups, uint32_t domain)
{
    const struct fog_domain *entry = &lookups->domains[domain % FOG_COUNT(lookups->domains)];
    return domain && entry->digest == domain && entry->text[0] ? entry->text : NULL;
}
