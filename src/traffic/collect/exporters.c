#include "traffic/collect/exporters.h"

#include "base/hash.h"

enum { TEMPLATE_BUDGET = 4 << 20, SETTING_BUDGET = 1 << 20 };

struct key {
    struct fog_exporter exporter;
    uint32_t kind, id;
};

struct entry {
    struct fog_slot slot;
    struct key key;
    int64_t value[];
};

void fog_exporters_init(struct fog_export_decoder *decoder)
{
    fog_pool_init(&decoder->templates, FOG_CACHE_LINES(sizeof(struct entry) + sizeof(struct fog_template)),
                  TEMPLATE_BUDGET);
    fog_pool_init(&decoder->settings, FOG_CACHE_LINES(sizeof(struct entry) + sizeof(int64_t)), SETTING_BUDGET);
}

static bool has_key(const void *entry, const void *key)
{
    return memcmp(&((const struct entry *)entry)->key, key, sizeof(struct key)) == 0;
}

static void keep(struct fog_pool *pool, struct key key, const void *value, size_t size)
{
    for (int copy = 0; copy < 2; copy++, key.exporter.port = 0) {
        struct entry *entry = fog_pool_recall(pool, (uint32_t)fog_hash(&key, sizeof key, pool->secret), has_key, &key);
        entry->key = key;
        memcpy(entry->value, value, size);
    }
}

static const void *find(struct fog_pool *pool, struct key key)
{
    for (int copy = 0; copy < 2; copy++, key.exporter.port = 0) {
        struct entry *entry = fog_pool_find(pool, (uint32_t)fog_hash(&key, sizeof key, pool->secret), has_key, &key);
        if (entry) {
            fog_pool_favour(pool, &entry->slot);
            return entry->value;
        }
    }
    return NULL;
}

void fog_template_keep(const struct fog_message *message, uint16_t id, const struct fog_template *template)
{
    keep(&message->decoder->templates, (struct key){message->exporter, .id = id}, template, sizeof *template);
}

const struct fog_template *fog_template_find(const struct fog_message *message, uint16_t id)
{
    return find(&message->decoder->templates, (struct key){message->exporter, .id = id});
}

void fog_setting_keep(const struct fog_message *message, enum fog_setting setting, uint32_t id, int64_t value)
{
    keep(&message->decoder->settings, (struct key){message->exporter, setting, id}, &value, sizeof value);
}

int64_t fog_setting_find(const struct fog_message *message, enum fog_setting setting, uint32_t id)
{
    const int64_t *value = find(&message->decoder->settings, (struct key){message->exporter, setting, id});
    return value ? *value : 0;
}
