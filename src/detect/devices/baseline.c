#include "detect/devices/baseline.h"

#include "base/file.h"
#include "detect/devices/uploads.h"
#include "learn/envelope.h"

static const struct fog_envelope envelope = {"\211FOGBASE", 1, "baseline"};

enum {
    PROFILE_WORDS = offsetof(struct fog_profile, now) / sizeof(uint32_t),
    MOST_BYTES = 1 << 29,
    LEAST_DEVICE_BYTES = 48,
};
_Static_assert(PROFILE_WORDS == 301, "a profile's layout is part of the file's format");

struct fog_baseline *fog_baseline_new(size_t most_devices, const struct fog_home *home)
{
    struct fog_baseline *baseline = fog_alloc(1, sizeof *baseline);
    baseline->inventory = fog_inventory_new(most_devices, home);
    return baseline;
}

void fog_baseline_free(struct fog_baseline *baseline)
{
    if (baseline) {
        fog_inventory_free(baseline->inventory);
        free(baseline);
    }
}

void fog_baseline_reopen(struct fog_baseline *baseline)
{
    for (struct fog_device *device = NULL; (device = fog_inventory_next(baseline->inventory, device));) {
        if (device->profile) {
            device->profile->is_learned = false;
        }
    }
}

void fog_baseline_conclude(struct fog_baseline *baseline)
{
    for (struct fog_device *device = NULL; (device = fog_inventory_next(baseline->inventory, device));) {
        if (device->profile) {
            fog_uploads_end_hour(device->profile);
            fog_profile_conclude(device->profile);
        }
    }
}

static void pass_words(struct fog_archive *archive, void *words, size_t count)
{
    for (uint32_t *word = words; count--; word++) {
        size_t value = *word;
        fog_archive_count(archive, &value, UINT32_MAX);
        *word = (uint32_t)value;
    }
}

static void pass_bytes(struct fog_archive *archive, void *bytes, size_t size)
{
    if (fog_archive_loading(archive)) {
        fog_cursor_copy(&archive->in, bytes, size);
        fog_archive_check(archive, !archive->in.overrun);
    } else {
        fog_buffer_add(archive->out, bytes, size);
    }
}

static uint64_t pass_long(struct fog_archive *archive, uint64_t value)
{
    uint32_t halves[] = {(uint32_t)value, value >> 32};
    pass_words(archive, halves, FOG_COUNT(halves));
    return halves[0] | (uint64_t)halves[1] << 32;
}

static void pass_time(struct fog_archive *archive, int64_t *time)
{
    *time = (int64_t)pass_long(archive, *time);
    fog_archive_check(archive, *time >= 0 && *time <= INT64_MAX - 20 * FOG_YEAR);
}

/* Names are printable ASCII. */
static void pass_name(struct fog_archive *archive, char *name, size_t room)
{
    size_t length = strlen(name);
    fog_archive_count(archive, &length, room - 1);
    pass_bytes(archive, name, length);
    for (size_t i = 0; i < length; i++) {
        fog_archive_check(archive, name[i] >= ' ' && name[i] <= '~');
    }
}

static void pass_device(struct fog_archive *archive, struct fog_device *device)
{
    device->id = pass_long(archive, device->id);
    pass_bytes(archive, &device->mac, sizeof device->mac);
    size_t n_addresses = device->n_addresses;
    fog_archive_count(archive, &n_addresses, FOG_DEVICE_ADDRESSES);
    device->n_addresses = (uint32_t)n_addresses;
    pass_bytes(archive, device->addresses, n_addresses * sizeof *device->addresses);
    pass_name(archive, device->name, sizeof device->name);
    fog_archive_flag(archive, &device->is_claimed);
    fog_archive_flag(archive, &device->is_router);
    pass_words(archive, &device->serves, 1);
    pass_time(archive, &device->first);
    pass_time(archive, &device->last);
    bool has_profile = device->profile;
    fog_archive_flag(archive, &has_profile);
    if (has_profile) {
        device->profile = device->profile ? device->profile : fog_alloc(1, sizeof *device->profile);
        pass_words(archive, device->profile, PROFILE_WORDS);
    }
}

static void pass_domain(struct fog_archive *archive, struct fog_domain *domain)
{
    pass_words(archive, &domain->digest, 1);
    pass_name(archive, domain->text, sizeof domain->text);
}

/* Only the names that some profile speaks of: the rest would be a record of what people looked up. */
static void save_domains(const struct fog_baseline *baseline, struct fog_archive *archive)
{
    const struct fog_lookups *lookups = &baseline->lookups;
    bool is_saved[FOG_COUNT(lookups->domains)] = {0};
    for (const struct fog_device *device = NULL; (device = fog_inventory_next(baseline->inventory, device));) {
        for (size_t i = 0; device->profile && i < FOG_COUNT(device->profile->domains); i++) {
            uint32_t digest = device->profile->domains[i].key, place = digest % FOG_COUNT(is_saved);
            if (!is_saved[place] && fog_lookups_text(lookups, digest)) {
                struct fog_domain copy = lookups->domains[place];
                pass_domain(archive, &copy);
                is_saved[place] = true;
            }
        }
    }
}

void fog_baseline_to_bytes(const struct fog_baseline *baseline, struct fog_buffer *out)
{
    size_t start = fog_envelope_begin(&envelope, out), count = fog_inventory_count(baseline->inventory);
    struct fog_archive archive = {.out = out};
    fog_archive_count(&archive, &count, FOG_MOST_DEVICES);
    for (struct fog_device *device = NULL; (device = fog_inventory_next(baseline->inventory, device));) {
        pass_device(&archive, device);
    }
    save_domains(baseline, &archive);
    fog_envelope_seal(out, start);
}

bool fog_baseline_recognise(struct fog_cursor head)
{
    return fog_envelope_recognise(&envelope, head);
}

struct fog_baseline *fog_baseline_from_bytes(struct fog_cursor file, const char *name, size_t most_devices,
                                             const struct fog_home *home, struct fog_error *err)
{
    struct fog_archive archive = {.in = file};
    if (!fog_envelope_open(&envelope, &archive.in, name, err)) {
        return NULL;
    }
    size_t count = 0;
    fog_archive_count(&archive, &count, FOG_MIN(archive.in.left / LEAST_DEVICE_BYTES, FOG_MOST_DEVICES));
    struct fog_baseline *baseline = fog_baseline_new(FOG_MAX(most_devices, count + 1), home);
    for (size_t i = 0; i < count && !archive.damaged; i++) {
        struct fog_device device = {0};
        pass_device(&archive, &device);
        fog_inventory_restore(baseline->inventory, &device);
    }
    while (archive.in.left && !archive.damaged) {
        struct fog_domain domain = {0};
        pass_domain(&archive, &domain);
        fog_lookups_add_domain(&baseline->lookups, domain.digest, domain.text);
    }
    if (archive.damaged) {
        fog_error_set_at(err, name, 0, "the baseline is malformed");
        fog_baseline_free(baseline);
        return NULL;
    }
    return baseline;
}

struct fog_baseline *fog_baseline_load(const char *path, size_t most_devices, const struct fog_home *home,
                                       struct fog_error *err)
{
    struct fog_buffer file = {0};
    struct fog_baseline *baseline = NULL;
    if (fog_file_read_marked(path, "\211FOG", MOST_BYTES, &file, err)) {
        baseline = fog_baseline_from_bytes(fog_cursor_over(file.bytes, file.size), path, most_devices, home, err);
    }
    fog_buffer_free(&file);
    return baseline;
}
