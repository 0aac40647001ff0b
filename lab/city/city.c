/* Peoples the city, and plays its routines a few minutes at a time. */
#include "city/city.h"

#include <math.h>

#include "sim/render.h"

#define SLICE 300.0

enum { SNAP = 320, FIRST_RESIDENT = 254, RESIDENTS_PER_LAPTOP = 400, LARGEST_FLEET = 300 };

/* Frames that wait for their turn, since a conversation can outlast the slice in which it began. */
struct backlog {
    struct fog_buffer bytes;
    struct waiting {
        int64_t time;
        uint32_t at, captured, on_wire;
    } * frames;
    size_t count, capacity;
};

static void backlog_add(struct backlog *backlog, const struct fog_link_frame *frame)
{
    backlog->frames = fog_grow(backlog->frames, &backlog->capacity, backlog->count + 1, sizeof *backlog->frames);
    backlog->frames[backlog->count++] =
        (struct waiting){frame->time, (uint32_t)backlog->bytes.size, frame->captured, frame->on_wire};
    fog_buffer_add(&backlog->bytes, frame->bytes, frame->captured);
}

static int by_time(const void *a, const void *b)
{
    const struct waiting *x = a, *y = b;
    return x->time != y->time ? (x->time > y->time ? 1 : -1) : (x->at > y->at ? 1 : -1);
}

/* Writes what comes before 'end', unless 'to' is NULL, and keeps the rest. */
static void backlog_flush(struct backlog *backlog, double end, FILE *to)
{
    struct backlog rest = {0};
    if (backlog->count) {
        qsort(backlog->frames, backlog->count, sizeof *backlog->frames, by_time);
    }
    for (const struct waiting *waiting = backlog->frames; waiting < backlog->frames + backlog->count; waiting++) {
        struct fog_link_frame frame = {waiting->time, (uint8_t *)backlog->bytes.bytes + waiting->at, waiting->captured,
                                       waiting->on_wire, 0};
        if (waiting->time >= render_time(end)) {
            backlog_add(&rest, &frame);
        } else if (to) {
            render_pcap_frame(&frame, to);
        }
    }
    fog_buffer_free(&backlog->bytes);
    free(backlog->frames);
    *backlog = rest;
}

static double gap_of(struct scene *scene, const struct practice *practice, double time)
{
    if (!practice->at_random) {
        return practice->period * (1 + between(scene, -practice->jitter, practice->jitter));
    }
    double busyness = 1 + 0.8 * sin(2 * M_PI * time / DAY);
    return -log(between(scene, 1e-6, 1)) * practice->period / busyness;
}

static void play_slice(struct city *city, double end, struct backlog *backlog)
{
    struct scene *scene = &city->scene;
    for (struct resident *resident = city->residents; resident < city->residents + city->n_residents; resident++) {
        for (struct routine *routine = resident->routines; routine < resident->routines + resident->n_routines;
             routine++) {
            while (routine->time < end) {
                double gap = gap_of(scene, routine->practice, routine->time);
                routine->practice->play(city, resident, routine);
                routine->time += gap;
            }
        }
        for (size_t i = 0; i < scene->count; i++) {
            uint8_t bytes[LONGEST_FRAME];
            const struct sim_packet *packet = &scene->packets[i];
            struct fog_link_frame frame =
                render_frame(scene, packet, FOG_MIN(packet->payload.text_size + 8, SNAP), bytes);
            backlog_add(backlog, &frame);
        }
        scene->count = scene->texts.size = 0;
    }
}

static void settle_fleet(struct city *city, const struct make *make, size_t size, double days)
{
    struct scene *scene = &city->scene;
    bool is_routed = chance(scene, 0.3);
    uint8_t maker[] = {0, whole(scene, 0x10, 0x26), whole(scene, 0, 255)};
    for (; size > 0; size--) {
        struct resident *resident = &city->residents[city->n_residents];
        *resident = (struct resident){lan_host(scene, city->next_address++), .number = (uint32_t)city->n_residents++};
        memcpy(&resident->host.mac, maker, sizeof maker);
        resident->own_mac = resident->host.mac;
        resident->host.mac = is_routed ? scene->router.mac : resident->host.mac;
        double installed = chance(scene, 0.03) ? between(scene, 0, days * DAY) : 0;
        for (; resident->n_routines < make->count; resident->n_routines++) {
            const struct practice *practice = &make->practices[resident->n_routines];
            double start = fmax(installed, practice->from) +
                           between(scene, 0, fmin(practice->period, practice->from ? DAY : 7 * DAY));
            resident->routines[resident->n_routines] = (struct routine){practice, .time = start};
        }
    }
}

void city_write(const struct city_plan *plan, FILE *to)
{
    struct city city = {.residents = fog_alloc(plan->devices, sizeof *city.residents), .next_address = FIRST_RESIDENT};
    struct scene *scene = &city.scene;
    scene_init(scene, plan->seed, 0);
    scene->ipv6 = scene->bare_syns = false;
    scene->lan = 0x0a000000;
    scene->router = lan_host(scene, 0);
    city.resolver = lan_host(scene, 1);
    city.broker = lan_host(scene, 2);
    city.master = lan_host(scene, 3);
    city.monitor = lan_host(scene, 4);
    double week = 7;
    city.cut_off_from = between(scene, 0, week * DAY);
    city.cut_off_until = city.cut_off_from + spread(scene, 600, 2 * HOUR);

    struct make *makes = fog_alloc(plan->devices, sizeof *makes);
    for (struct make *make = makes; city.n_residents < plan->devices; make++) {
        size_t left = plan->devices - city.n_residents;
        bool is_laptop = left <= plan->devices / RESIDENTS_PER_LAPTOP;
        size_t drawn = (size_t)spread(scene, 1, fmin(LARGEST_FLEET, (double)plan->devices / 4 + 2));
        size_t size = is_laptop ? 1 : FOG_MIN(drawn, left - plan->devices / RESIDENTS_PER_LAPTOP);
        if (is_laptop) {
            city_draw_laptop(&city, make);
        } else {
            city_draw_make(&city, make, size, week);
        }
        settle_fleet(&city, make, size, week);
    }

    struct backlog backlog = {0};
    render_pcap_header(to);
    for (int slice = 1; slice <= lround((plan->first_day + plan->days) * DAY / SLICE) && !ferror(to); slice++) {
        play_slice(&city, slice * SLICE, &backlog);
        backlog_flush(&backlog, slice * SLICE, slice > lround(plan->first_day * DAY / SLICE) ? to : NULL);
    }
    fog_buffer_free(&backlog.bytes);
    free(backlog.frames);
    free(makes);
    free(city.residents);
    scene_free(scene);
}
