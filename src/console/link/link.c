#include "console/link/link.h"

#include "base/file.h"
#include "console/link/way.h"
#include "wire/fleet/broker.h"

struct fog_link {
    struct fog_hub hub;
    struct fog_way ways[2];
    size_t n_ways;
};

static const char *own_file(const struct fog_hub *hub, const char *name, struct fog_buffer *path)
{
    path->size = 0;
    fog_buffer_printf(path, "%s/%s", hub->setup.own_folder, name);
    return path->bytes;
}

static bool open_hub(struct fog_hub *hub, struct fog_error *err)
{
    struct fog_buffer path = {0}, key = {0};
    bool ok = fog_signer_open(&hub->signer, own_file(hub, "console.key", &path), err);
    fog_buffer_printf(&key, "%s\n", hub->signer.key);
    ok = ok && fog_file_write(own_file(hub, "console.pub", &path), &key, err) &&
         (hub->outbox = fog_outbox_open(own_file(hub, "commands.json", &path), &hub->signer, err));
    fog_buffer_free(&path);
    fog_buffer_free(&key);
    return ok;
}

static void start_way(struct fog_link *link, const char *name, const char *place, void *(*work)(void *context))
{
    if (place) {
        struct fog_way *way = &link->ways[link->n_ways++];
        *way = (struct fog_way){.hub = &link->hub, .name = name, .place = place};
        fog_worker_start(&way->worker, work, way);
    }
}

struct fog_link *fog_link_open(const struct fog_link_setup *setup, struct fog_error *err)
{
    struct fog_link *link = fog_alloc(1, sizeof *link);
    link->hub = (struct fog_hub){.setup = *setup, .taking = PTHREAD_MUTEX_INITIALIZER};
    if ((setup->fleet.broker && !fog_broker_init(&(struct fog_broker){0}, &setup->fleet, NULL, err)) ||
        !open_hub(&link->hub, err)) {
        fog_link_close(link);
        return NULL;
    }
    start_way(link, "local", setup->sensor_folder, fog_local_way);
    start_way(link, "broker", setup->fleet.broker, fog_broker_way);
    return link;
}

void fog_link_close(struct fog_link *link)
{
    if (link) {
        for (struct fog_way *way = link->ways; way < link->ways + link->n_ways; way++) {
            fog_worker_stop(&way->worker);
            fog_worker_join(&way->worker);
        }
        fog_outbox_close(link->hub.outbox);
        free(link);
    }
}

const char *fog_link_key(const struct fog_link *link)
{
    return link->hub.signer.key;
}

int64_t fog_link_send(struct fog_link *link, const char *sensor, const json_t *command, struct fog_error *err)
{
    if (!link->hub.setup.sensor_folder && !link->hub.setup.fleet.broker) {
        return fog_fail(err, "this console is linked to no sensor");
    }
    return fog_outbox_add(link->hub.outbox, sensor, command, err);
}

void fog_link_forget(struct fog_link *link, const char *sensor)
{
    fog_outbox_give_up(link->hub.outbox, sensor);
}

json_t *fog_link_ways(struct fog_link *link)
{
    json_t *ways = json_array();
    struct fog_buffer place = {0}, problem = {0};
    for (struct fog_way *way = link->ways; way < link->ways + link->n_ways; way++) {
        pthread_mutex_lock(&way->worker.lock);
        const char *text = fog_text_clean(fog_span_of(way->problem.message), &problem);
        pthread_mutex_unlock(&way->worker.lock);
        json_array_append_new(ways, json_pack("{ss ss ss*}", "way", way->name, "place",
                                              fog_text_clean(fog_span_of(way->place), &place), "problem",
                                              *text ? text : NULL));
    }
    fog_buffer_free(&place);
    fog_buffer_free(&problem);
    return ways;
}
