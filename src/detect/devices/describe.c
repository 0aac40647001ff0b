#include "detect/devices/describe.h"

#include <inttypes.h>

#include "base/phrase.h"
#include "detect/devices/uploads.h"

enum { MOST_LISTED = 4 };

/* Adds what goes before the next of several items, and returns whether that is to be named. */
static bool list_next(size_t *count, struct fog_buffer *out)
{
    fog_buffer_add_text(out, *count && *count < MOST_LISTED ? ", " : "");
    return (*count)++ < MOST_LISTED;
}

static void list_end(size_t count, struct fog_buffer *out)
{
    if (count > MOST_LISTED) {
        fog_buffer_printf(out, " and %zu more", count - MOST_LISTED);
    }
}

static size_t list_uses(const struct fog_profile *profile, uint32_t way, struct fog_buffer *out)
{
    size_t count = 0;
    for (int housekeeping = 0; housekeeping <= 1; housekeeping++) {
        for (size_t i = 0; i < fog_known_count(FOG_KNOWN(profile->uses)); i++) {
            uint32_t use = profile->uses[i].key;
            if ((use & (FOG_USE_LOCAL | FOG_USE_SERVED)) == way && fog_use_is_housekeeping(use) == housekeeping &&
                list_next(&count, out)) {
                fog_use_describe(use, out);
            }
        }
    }
    list_end(count, out);
    return count;
}

bool fog_describe_uses(const struct fog_profile *profile, uint32_t way, struct fog_buffer *out)
{
    fog_buffer_add_text(out, way & FOG_USE_SERVED ? "serves " : "uses ");
    size_t count = list_uses(profile, way, out);
    fog_buffer_printf(out, "%s %s", count ? "" : "nothing",
                      way & FOG_USE_LOCAL    ? "locally"
                      : way & FOG_USE_SERVED ? "to the outside"
                                             : "outside");
    return count;
}

static bool describe_domains(const struct fog_profile *profile, const struct fog_lookups *lookups,
                             struct fog_buffer *out)
{
    size_t count = 0;
    fog_buffer_add_text(out, "talks to ");
    for (size_t i = 0; i < fog_known_count(FOG_KNOWN(profile->domains)); i++) {
        const char *name = fog_lookups_text(lookups, profile->domains[i].key);
        if (name && list_next(&count, out)) {
            fog_buffer_printf(out, "\"%s\"", name);
        }
    }
    list_end(count, out);
    return count;
}

bool fog_describe_neighbours(const struct fog_profile *profile, struct fog_buffer *out)
{
    size_t all = fog_known_count(FOG_KNOWN(profile->neighbours)), callers = 0;
    for (size_t i = 0; i < all; i++) {
        callers += (profile->neighbours[i].key & 1) == FOG_SERVER;
    }
    const char *bound = all == FOG_COUNT(profile->neighbours) ? "at least " : "";
    fog_buffer_add_text(out, "calls ");
    fog_buffer_printf(out, all > callers ? "%s%zu of its neighbours" : "none of its neighbours", bound, all - callers);
    if (callers) {
        fog_buffer_printf(out, ", and is called by %s%zu", bound, callers);
    }
    return all;
}

static bool describe_habit(const struct fog_habit *habit, struct fog_buffer *out)
{
    fog_buffer_printf(out, "sends about %s every %s on ", fog_phrase_bytes(habit->sent).text,
                      fog_phrase_duration(habit->period).text);
    fog_use_describe(habit->use, out);
    return habit->period;
}

static bool describe_volumes(const struct fog_profile *profile, struct fog_buffer *out)
{
    fog_buffer_printf(out, "sends up to %s an hour to the outside, and receives up to %s",
                      fog_phrase_bytes(fog_uploads_peak(profile, FOG_SENT, UINT32_MAX)).text,
                      fog_phrase_bytes(fog_uploads_peak(profile, FOG_RECEIVED, UINT32_MAX)).text);
    return profile->hours[0].key;
}

static void keep_if(bool holds, struct fog_buffer *sentence, json_t *sentences)
{
    if (holds) {
        json_array_append_new(sentences, json_string(fog_buffer_text(sentence)));
    }
    sentence->size = 0;
}

static json_t *normal_for(const struct fog_profile *profile, const struct fog_lookups *lookups)
{
    static const uint32_t ways[] = {0, FOG_USE_LOCAL, FOG_USE_SERVED | FOG_USE_LOCAL, FOG_USE_SERVED};
    json_t *sentences = json_array();
    struct fog_buffer text = {0};
    for (size_t i = 0; i < FOG_COUNT(ways); i++) {
        keep_if(fog_describe_uses(profile, ways[i], &text), &text, sentences);
    }
    keep_if(describe_domains(profile, lookups, &text), &text, sentences);
    keep_if(fog_describe_neighbours(profile, &text), &text, sentences);
    for (size_t i = 0; i < FOG_COUNT(profile->habits); i++) {
        keep_if(profile->habits[i].period && describe_habit(&profile->habits[i], &text), &text, sentences);
    }
    keep_if(describe_volumes(profile, &text), &text, sentences);
    fog_buffer_add_text(&text, "has too many peers to have habits, as a computer or a phone does");
    keep_if(fog_profile_wanders(profile), &text, sentences);
    fog_buffer_free(&text);
    return sentences;
}

void fog_describe_identity(json_t *object, const struct fog_mac *mac, const char *name)
{
    char text[FOG_ADDRESS_TEXT], vendor[FOG_VENDOR_TEXT];
    if (fog_mac_is_known(mac)) {
        json_object_set_new(object, "mac", json_string(fog_mac_text(mac, text)));
    }
    if (fog_vendor_of(mac, vendor)) {
        json_object_set_new(object, "vendor", json_string(vendor));
    }
    if (name[0]) {
        json_object_set_new(object, "name", json_string(name));
    }
}

static json_t *describe_device(const struct fog_device *device, const struct fog_lookups *lookups)
{
    char text[FOG_ADDRESS_TEXT], first[FOG_TIME_TEXT], last[FOG_TIME_TEXT];
    json_t *addresses = json_array();
    for (size_t i = 0; i < device->n_addresses; i++) {
        json_array_append_new(addresses, json_string(fog_address_text(&device->addresses[i], text)));
    }
    const struct fog_profile *profile = device->profile;
    json_t *object = json_pack("{so ss so}", "id", json_sprintf("%016" PRIx64, device->id), "address",
                               fog_address_text(fog_device_address(device), text), "addresses", addresses);
    fog_describe_identity(object, &device->mac, device->name);
    /* clang-format off */
    json_object_update_new(object, json_pack("{ss ss ss ss so}",
        "role", fog_device_role(device),
        "first", fog_time_text(device->first, first),
        "last", fog_time_text(device->last, last),
        "state", profile && profile->is_learned ? "learned" : "learning",
        "normal", profile ? normal_for(profile, lookups) : json_array()));
    /* clang-format on */
    return object;
}

static int by_address(const void *a, const void *b)
{
    return memcmp(fog_device_address(*(const struct fog_device *const *)a),
                  fog_device_address(*(const struct fog_device *const *)b), sizeof(struct fog_address));
}

/* Those that have an address; then NULL.  The caller frees the array. */
static const struct fog_device **sorted_devices(const struct fog_inventory *inventory)
{
    const struct fog_device **devices = fog_alloc(fog_inventory_count(inventory) + 1, sizeof(struct fog_device *));
    size_t count = 0;
    for (const struct fog_device *device = NULL; (device = fog_inventory_next(inventory, device));) {
        if (device->n_addresses) {
            devices[count++] = device;
        }
    }
    qsort(devices, count, sizeof(struct fog_device *), by_address);
    return devices;
}

json_t *fog_describe_baseline(const struct fog_baseline *baseline)
{
    json_t *list = json_array();
    const struct fog_device **devices = sorted_devices(baseline->inventory);
    for (size_t i = 0; devices[i]; i++) {
        json_array_append_new(list, describe_device(devices[i], &baseline->lookups));
    }
    free(devices);
    return json_pack("{so}", "devices", list);
}

static int add_text(const char *text, size_t size, void *out)
{
    fog_buffer_add(out, text, size);
    return 0;
}

void fog_describe_baseline_as_text(const struct fog_baseline *baseline, struct fog_anonymizer *anonymizer,
                                   struct fog_buffer *out)
{
    const struct fog_device **devices = sorted_devices(baseline->inventory);
    fog_buffer_add_text(out, "{\"devices\":[");
    for (size_t i = 0; devices[i]; i++) {
        json_t *device = fog_anonymize_record(anonymizer, describe_device(devices[i], &baseline->lookups));
        fog_buffer_add_text(out, i ? ",\n" : "\n");
        json_dump_callback(device, add_text, out, JSON_COMPACT);
        json_decref(device);
    }
    fog_buffer_add_text(out, "\n]}\n");
    fog_vendors_put_away();
    free(devices);
}
