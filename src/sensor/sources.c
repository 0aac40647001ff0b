#include "sensor/sources.h"

#include "traffic/collect/collector.h"
#include "traffic/live/interfaces.h"
#include "traffic/live/switch_source.h"
#include "traffic/logs/follower.h"

/* One source that the configuration asks for. */
struct wish {
    const struct kind *kind;
    const char *name;
    const struct fog_config *config;
    struct fog_warden *warden;
    struct fog_switches *switches;
    struct fog_buffer settings;
};

struct kind {
    size_t names;     /* The offset of its list in the configuration. */
    bool is_combined; /* One source serves the whole list. */
    struct fog_source *(*open)(const struct wish *wish, struct fog_error *err);
    /* Optional.  Adds the other settings that it depends on. */
    void (*describe)(const struct fog_config *config, struct fog_buffer *settings);
};

static struct fog_source *open_interfaces(const struct wish *wish, struct fog_error *err)
{
    const struct fog_config *config = wish->config;
    return fog_interfaces_open(&(struct fog_interface_settings){config->interfaces.items, config->interfaces.count,
                                                                config->wait_for_missing, fog_warden_start_tap,
                                                                wish->warden},
                               err);
}

static void describe_interfaces(const struct fog_config *config, struct fog_buffer *settings)
{
    for (size_t i = 0; i < config->interfaces.count; i++) {
        fog_buffer_printf(settings, "%s\n", config->interfaces.items[i]);
    }
    fog_buffer_printf(settings, "%d %s", config->promiscuous, config->filter ? config->filter : "");
}

static struct fog_source *open_switches(const struct wish *wish, struct fog_error *err)
{
    (void)err;
    return fog_switch_source_new(wish->switches, wish->name, wish->config->exporters.items,
                                 wish->config->exporters.count);
}

static void describe_exporters(const struct fog_config *config, struct fog_buffer *settings)
{
    for (size_t i = 0; i < config->exporters.count; i++) {
        fog_buffer_add(settings, &config->exporters.items[i], sizeof *config->exporters.items);
    }
}

static struct fog_source *open_collector(const struct wish *wish, struct fog_error *err)
{
    return fog_collector_open(wish->name, wish->config->exporters.items, wish->config->exporters.count, err);
}

static struct fog_source *open_follower(const struct wish *wish, struct fog_error *err)
{
    return fog_follower_open(wish->name, err);
}

static const struct kind kinds[] = {
    {offsetof(struct fog_config, interfaces), true, open_interfaces, describe_interfaces},
    {offsetof(struct fog_config, collect), false, open_collector, describe_exporters},
    {offsetof(struct fog_config, follow), false, open_follower, NULL},
    {offsetof(struct fog_config, openflow), true, open_switches, describe_exporters},
};

/* Returns how many there are, though it lists no more than FOG_MOST_SOURCES. */
static size_t list_wishes(const struct fog_config *config, struct fog_warden *warden, struct wish *wishes)
{
    size_t count = 0;
    for (const struct kind *kind = kinds; kind < kinds + FOG_COUNT(kinds); kind++) {
        const struct fog_texts *names = (const struct fog_texts *)((const char *)config + kind->names);
        for (size_t i = 0; i < (kind->is_combined ? names->count > 0 : names->count); i++, count++) {
            if (count < FOG_MOST_SOURCES) {
                wishes[count] = (struct wish){kind, names->items[i], config, warden, NULL, {0}};
                fog_buffer_printf(&wishes[count].settings, "%zu %s\n", kind->names, names->items[i]);
                if (kind->describe) {
                    kind->describe(config, &wishes[count].settings);
                }
            }
        }
    }
    return count;
}

static void close_one(struct fog_running_source *running)
{
    running->source->close(running->source);
    fog_buffer_free(&running->settings);
}

/* A wish that is already met loses its kind. */
static void close_unwanted(struct fog_sources *sources, struct wish *wishes, size_t n_wishes)
{
    size_t kept = 0;
    for (struct fog_running_source *running = sources->all; running < sources->all + sources->count; running++) {
        size_t i = 0;
        while (i < n_wishes &&
               (wishes[i].settings.size != running->settings.size ||
                memcmp(wishes[i].settings.bytes, running->settings.bytes, running->settings.size) != 0)) {
            i++;
        }
        if (i < n_wishes) {
            wishes[i].kind = NULL;
            sources->all[kept++] = *running;
        } else {
            close_one(running);
        }
    }
    sources->count = kept;
}

static bool listen_for_switches(struct fog_sources *sources, const struct fog_texts *addresses, struct fog_error *err)
{
    struct fog_buffer wanted = {0};
    for (size_t i = 0; i < addresses->count; i++) {
        fog_buffer_printf(&wanted, "%s ", addresses->items[i]);
    }
    bool ok = true;
    if (sources->switches) {
        ok = strcmp(fog_buffer_text(&wanted), fog_buffer_text(&sources->switch_addresses)) == 0 ||
             fog_fail(err, "only a restart can change where OpenFlow listens");
    } else if (addresses->count &&
               (ok = (sources->switches = fog_switches_listen(addresses->items, addresses->count, err)))) {
        fog_buffer_add(&sources->switch_addresses, wanted.bytes, wanted.size);
    }
    fog_buffer_free(&wanted);
    return ok;
}

bool fog_sources_apply(struct fog_sources *sources, const struct fog_config *config, struct fog_warden *warden,
                       struct fog_error *err)
{
    struct wish wishes[FOG_MOST_SOURCES];
    size_t count = list_wishes(config, warden, wishes);
    bool ok = (count > 0 && count <= FOG_MOST_SOURCES) ||
              fog_fail(err, "there must be from 1 to %d sources, not %zu", FOG_MOST_SOURCES, count);
    if (ok && (ok = listen_for_switches(sources, &config->openflow, err))) {
        close_unwanted(sources, wishes, count);
    }
    for (struct wish *wish = wishes; wish < wishes + FOG_MIN(count, FOG_MOST_SOURCES); wish++) {
        struct fog_source *source = NULL;
        wish->switches = sources->switches;
        if (ok && wish->kind && (ok = (source = wish->kind->open(wish, err)))) {
            sources->all[sources->count++] = (struct fog_running_source){source, wish->settings};
        } else {
            fog_buffer_free(&wish->settings);
        }
    }
    return ok;
}

void fog_sources_close(struct fog_sources *sources)
{
    close_unwanted(sources, NULL, 0);
    fog_switches_close(sources->switches);
    fog_buffer_free(&sources->switch_addresses);
}

size_t fog_sources_waits(const struct fog_sources *sources, struct pollfd *waits)
{
    size_t count = 0;
    for (size_t i = 0; i < sources->count; i++) {
        count += sources->all[i].source->waits(sources->all[i].source, waits + count);
    }
    return count;
}

int64_t fog_sources_run(const struct fog_sources *sources, int64_t now, const struct fog_traffic_sink *sink)
{
    int64_t through = now;
    for (size_t i = 0; i < sources->count; i++) {
        int64_t own = sources->all[i].source->run(sources->all[i].source, now, sink);
        through = FOG_MIN(through, own);
    }
    return through;
}

enum { MOST_PARTS = FOG_MOST_SOURCES + FOG_MOST_INTERFACES };

static size_t list_parts(const struct fog_sources *sources, struct fog_source_part parts[MOST_PARTS])
{
    size_t count = 0;
    for (size_t i = 0; i < sources->count; i++) {
        const struct fog_source *source = sources->all[i].source;
        for (size_t part = 0; part < FOG_MAX(source->n_parts, 1); part++) {
            parts[count++] =
                source->parts ? source->parts[part] : (struct fog_source_part){source->name, source->totals};
        }
    }
    return count;
}

void fog_sources_name(const struct fog_sources *sources, struct fog_buffer *out)
{
    struct fog_source_part parts[MOST_PARTS];
    for (size_t i = 0, count = list_parts(sources, parts); i < count; i++) {
        fog_buffer_printf(out, "%s%s", i ? ", " : "", parts[i].name);
    }
}

struct fog_source_totals fog_sources_totals(const struct fog_sources *sources)
{
    struct fog_source_totals totals = {0};
    for (size_t i = 0; i < sources->count; i++) {
        fog_source_totals_add(&totals, &sources->all[i].source->totals);
    }
    return totals;
}

void fog_sources_measure(const struct fog_sources *sources, struct fog_metrics *metrics)
{
    static const struct {
        const char *name, *help;
        size_t offset;
    } counters[] = {
        {"packets_total", "Packets read.", offsetof(struct fog_source_totals, packets)},
        {"records_total", "Flow records read.", offsetof(struct fog_source_totals, records)},
        {"dropped_total", "Lost before they could be read.", offsetof(struct fog_source_totals, dropped)},
        {"skipped_total", "Read, but malformed, unsupported or from a stranger.",
         offsetof(struct fog_source_totals, skipped)},
    };
    struct fog_source_part parts[MOST_PARTS];
    size_t count = list_parts(sources, parts);
    for (size_t counter = 0; counter < FOG_COUNT(counters); counter++) {
        for (size_t i = 0; i < count; i++) {
            uint64_t value = *(const uint64_t *)((const char *)&parts[i].totals + counters[counter].offset);
            fog_metrics_add_labelled(metrics, counters[counter].name, counters[counter].help, "source", parts[i].name,
                                     (double)value);
        }
    }
}
