#include "traffic/collect/collector.h"

#include <linux/sock_diag.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "traffic/collect/decoder.h"
#include "wire/endpoint.h"

#define WARNING_PAUSE (10 * FOG_MINUTE)

enum {
    QUEUE_SIZE = 16 << 20, /* Exporters empty their caches in bursts. */
    MOST_PER_RUN = 256
};

struct collector {
    struct fog_source source;
    char *name;
    int socket;
    uint32_t overflows; /* As the kernel last counted them. */
    struct fog_prefix *exporters;
    size_t n_exporters;
    int64_t next_warning;
    struct fog_export_decoder *decoder;
    uint8_t bytes[UINT16_MAX];
};

union sender {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static size_t waits(struct fog_source *source, struct pollfd descriptors[FOG_SOURCE_DESCRIPTORS])
{
    descriptors[0] = (struct pollfd){((struct collector *)source)->socket, .events = POLLIN};
    return 1;
}

static void take(struct collector *collector, const union sender *sender, struct fog_datagram datagram,
                 const struct fog_traffic_sink *sink)
{
    datagram.from = fog_address_of_socket(&sender->any);
    datagram.from_port = ntohs(sender->any.sa_family == AF_INET ? sender->v4.sin_port : sender->v6.sin6_port);
    if (fog_address_is_admitted(&datagram.from, collector->exporters, collector->n_exporters)) {
        fog_export_decode(collector->decoder, &datagram, sink);
        return;
    }
    collector->source.totals.skipped++;
    if (datagram.arrival >= collector->next_warning) {
        char text[FOG_ADDRESS_TEXT];
        fog_warn("%s: ignoring %s, which is not a named exporter; name it with --exporter", collector->name,
                 fog_address_text(&datagram.from, text));
        collector->next_warning = datagram.arrival + WARNING_PAUSE;
    }
}

static void count_overflows(struct collector *collector)
{
    uint32_t figures[SK_MEMINFO_VARS];
    if (getsockopt(collector->socket, SOL_SOCKET, SO_MEMINFO, figures, &(socklen_t){sizeof figures}) == 0) {
        collector->source.totals.dropped += figures[SK_MEMINFO_DROPS] - collector->overflows;
        collector->overflows = figures[SK_MEMINFO_DROPS];
    }
}

static int64_t run(struct fog_source *source, int64_t now, const struct fog_traffic_sink *sink)
{
    struct collector *collector = (struct collector *)source;
    int count = 0;
    for (; count < MOST_PER_RUN; count++) {
        union sender sender = {0};
        ssize_t size = recvfrom(collector->socket, collector->bytes, sizeof collector->bytes, 0, &sender.any,
                                &(socklen_t){sizeof sender});
        if (size < 0) {
            break;
        }
        take(collector, &sender, (struct fog_datagram){fog_cursor_over(collector->bytes, size), .arrival = now}, sink);
    }
    count_overflows(collector);
    return fog_record_source_time(now, count == MOST_PER_RUN);
}

static void close_collector(struct fog_source *source)
{
    struct collector *collector = (struct collector *)source;
    close(collector->socket);
    fog_export_decoder_free(collector->decoder);
    free(collector->exporters);
    free(collector->name);
    free(collector);
}

struct fog_source *fog_collector_open(const char *endpoint, const struct fog_prefix *exporters, size_t n_exporters,
                                      struct fog_error *err)
{
    int descriptor = fog_endpoint_listen(endpoint, SOCK_DGRAM, err);
    if (descriptor < 0) {
        return NULL;
    }
    /* Only root may pass the system's limit. */
    if (setsockopt(descriptor, SOL_SOCKET, SO_RCVBUFFORCE, &(int){QUEUE_SIZE}, sizeof(int))) {
        setsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, &(int){QUEUE_SIZE}, sizeof(int));
    }
    struct collector *collector = fog_alloc(1, sizeof *collector);
    collector->name = fog_strdup(endpoint);
    collector->source =
        (struct fog_source){.name = collector->name, .waits = waits, .run = run, .close = close_collector};
    collector->socket = descriptor;
    collector->exporters = fog_alloc(n_exporters, sizeof *exporters);
    while (collector->n_exporters < n_exporters) {
        collector->exporters[collector->n_exporters++] = *exporters++;
    }
    collector->decoder = fog_export_decoder_new(&collector->source.totals);
    return &collector->source;
}
