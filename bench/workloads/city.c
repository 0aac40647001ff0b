/* City: the benign training captures replayed side by side at their natural speed, over and over, each time as a site
 * with its own addresses.  Each training attack is planted in one site.  The truth file is JSON:
 *
 *   {"sites": [the capture of each site],
 *    "networks": {"10.0.7": the site that has 10.0.7.0/24},
 *    "planted": [{"site", "capture", "kind", and "attacker", or "victim" where the attackers are many}]} */
#include <errno.h>
#include <jansson.h>
#include <netinet/ether.h>

#include "base/buffer.h"
#include "base/random.h"
#include "rewrite.h"
#include "traffic/capture/timeline.h"
#include "workload.h"

#define STAGGER (2 * FOG_MINUTE) /* Sites start within this time. */
#define LONGEST FOG_HOUR

enum {
    PACKETS = 3000000,
    MOST_PER_SITE = 1800, /* Of benign packets, so that a few long industrial captures are not most of the city. */
    MOST_CAPTURES = 1024,
    MOST_SITES = UINT16_MAX,
    SITES_PER_ATTACK = 101,
};

struct capture {
    char file[256], kind[32], attacker[256], victim[256];
    struct fog_link_frame *frames; /* Timed from the first. */
    size_t count, capacity;
};

struct event {
    int64_t time;
    const struct fog_link_frame *frame;
    uint32_t order, site;
};

/* The program builds one city and ends, so nothing here is freed. */
static struct {
    struct capture benign[MOST_CAPTURES], attacks[MOST_CAPTURES];
    size_t benign_count, attack_count;
    struct site sites[MOST_SITES];
    size_t site_count;
    struct event *events;
    size_t event_count, event_capacity;
} city;

/* Leaves a capture that is not of Ethernet without frames. */
static bool load(struct capture *capture, const char *traffic, size_t most, struct fog_error *err)
{
    struct fog_buffer path = {0};
    fog_buffer_printf(&path, "%s/%s", traffic, capture->file);
    const char *paths[] = {fog_buffer_text(&path)};
    struct fog_timeline *timeline = fog_timeline_open(paths, 1, NULL, err);
    enum fog_read read = FOG_READ_FAILED;
    struct fog_link_frame frame;
    for (int64_t start = 0; timeline && (read = fog_timeline_next(timeline, &frame, err)) == FOG_READ_FRAME;) {
        start = capture->count ? start : frame.time;
        frame.time -= start;
        if (frame.link_type != 1 || capture->count == most || llabs(frame.time) > LONGEST) {
            break;
        }
        frame.bytes = memcpy(fog_alloc(frame.captured, 1), frame.bytes, frame.captured);
        capture->frames = fog_grow(capture->frames, &capture->capacity, capture->count + 1, sizeof frame);
        capture->frames[capture->count++] = frame;
    }
    fog_timeline_close(timeline);
    fog_buffer_free(&path);
    return read != FOG_READ_FAILED;
}

static bool load_all(const char *traffic, struct fog_error *err)
{
    char line[4096];
    snprintf(line, sizeof line, "%s/MANIFEST.tsv", traffic);
    FILE *manifest = fopen(line, "r");
    if (!manifest) {
        return fog_fail_at(err, line, 0, "%s", strerror(errno));
    }
    bool ok = true;
    while (ok && fgets(line, sizeof line, manifest) && city.benign_count + city.attack_count < MOST_CAPTURES) {
        struct capture row = {0};
        char use[16], counted[16];
        if (sscanf(line, "%255[^\t] %31s %255s %255s %15s %15s", row.file, row.kind, row.attacker, row.victim, use,
                   counted) != 6 ||
            strcmp(use, "train") != 0 || strcmp(counted, "yes") != 0 || strcmp(row.kind, "beacon") == 0) {
            continue;
        }
        bool benign = strcmp(row.kind, "benign") == 0;
        ok = load(&row, traffic, benign ? MOST_PER_SITE : SIZE_MAX, err);
        if (row.count) {
            *(benign ? &city.benign[city.benign_count++] : &city.attacks[city.attack_count++]) = row;
        }
    }
    fclose(manifest);
    return ok && (city.benign_count || fog_fail_at(err, traffic, 0, "its manifest lists no benign training capture"));
}

static void replay(const struct capture *capture, size_t site, struct fog_random *random)
{
    int64_t start = WORKLOAD_START + fog_random_below(random, STAGGER / FOG_MICROSECOND) * FOG_MICROSECOND;
    city.events = fog_grow(city.events, &city.event_capacity, city.event_count + capture->count, sizeof *city.events);
    for (size_t i = 0; i < capture->count; i++, city.event_count++) {
        const struct fog_link_frame *frame = &capture->frames[i];
        city.events[city.event_count] = (struct event){start + frame->time, frame, city.event_count, site};
    }
}

static json_t *describe_planted(const struct capture *attack, struct site *site)
{
    bool many = strcmp(attack->attacker, "many") == 0;
    const char *original = many ? attack->victim : attack->attacker;
    char text[FOG_ADDRESS_TEXT] = "";
    struct fog_address address;
    const struct ether_addr *parsed;
    if (fog_address_parse(original, &address)) {
        rewrite_address(site, &address);
        fog_address_text(&address, text);
    } else if ((parsed = ether_aton(original))) {
        struct fog_mac mac;
        memcpy(&mac, parsed, sizeof mac);
        rewrite_mac(site, mac.bytes);
        fog_mac_text(&mac, text);
    }
    return json_pack("{si ss ss ss}", "site", site->number, "capture", attack->file, "kind", attack->kind,
                     many ? "victim" : "attacker", text);
}

static json_t *describe_networks(void)
{
    json_t *networks = json_object();
    for (const struct site *site = city.sites; site < city.sites + city.site_count; site++) {
        for (size_t i = 0; i < site->network_count; i++) {
            char text[FOG_ADDRESS_TEXT];
            uint32_t own = site->networks[i].own;
            snprintf(text, sizeof text, "%u.%u.%u", own >> 16, own >> 8 & 0xff, own & 0xff);
            json_object_set_new(networks, text, json_integer(site->number));
        }
    }
    return networks;
}

static int by_time(const void *left, const void *right)
{
    const struct event *a = left, *b = right;
    return (a->time != b->time ? a->time > b->time : a->order > b->order) ? 1 : -1;
}

static void write_events(FILE *pcap)
{
    qsort(city.events, city.event_count, sizeof *city.events, by_time);
    struct fog_buffer copy = {0};
    for (const struct event *event = city.events; event < city.events + city.event_count; event++) {
        const struct fog_link_frame *frame = event->frame;
        uint8_t *bytes = memcpy(fog_buffer_room(&copy, frame->captured), frame->bytes, frame->captured);
        rewrite_frame(&city.sites[event->site], bytes, frame->captured);
        workload_write(pcap, event->time, bytes, frame->captured, frame->on_wire);
    }
    fog_buffer_free(&copy);
}

bool workload_city(FILE *pcap, const char *traffic, const char *truth_path, struct fog_error *err)
{
    if (!load_all(traffic, err)) {
        return false;
    }
    struct fog_random random = fog_random_start(1, 0);
    json_t *sites = json_array(), *planted = json_array();
    while (city.event_count < PACKETS && city.site_count < MOST_SITES) {
        size_t number = city.site_count++;
        city.sites[number].number = number;
        const struct capture *capture = &city.benign[number % city.benign_count];
        json_array_append_new(sites, json_string(capture->file));
        replay(capture, number, &random);
        if (number % SITES_PER_ATTACK == 0 && number / SITES_PER_ATTACK < city.attack_count) {
            const struct capture *attack = &city.attacks[number / SITES_PER_ATTACK];
            json_array_append_new(planted, describe_planted(attack, &city.sites[number]));
            replay(attack, number, &random);
        }
    }
    write_events(pcap);

    json_t *truth = json_pack("{so so so}", "planted", planted, "sites", sites, "networks", describe_networks());
    bool written = json_dump_file(truth, truth_path, JSON_INDENT(1)) == 0;
    json_decref(truth);
    return written || fog_fail_at(err, truth_path, 0, "%s", strerror(errno));
}
