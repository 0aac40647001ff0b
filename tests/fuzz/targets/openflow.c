/* What a switch says, over loopback, to the source that counts its rules and the enforcer that holds one block. */
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

#include "fuzz.h"
#include "respond/blocking/openflow.h"
#include "traffic/live/switch_source.h"

static struct fog_switches *listen_anywhere(struct sockaddr_in *address)
{
    *address = (struct sockaddr_in){AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(bind(probe, (struct sockaddr *)address, sizeof *address) == 0);
    getsockname(probe, (struct sockaddr *)address, &(socklen_t){sizeof *address});
    close(probe);
    char port[8];
    snprintf(port, sizeof port, "%u", ntohs(address->sin_port));
    struct fog_error err;
    return fog_switches_listen((const char *[]){port}, 1, &err);
}

static void check_status(void *context, const struct fog_rule_status *status)
{
    (void)context;
    REQUIRE(status->state != FOG_RULE_FAILED || strlen(status->reason));
}

void fuzz(struct fog_cursor input)
{
    static struct sockaddr_in address;
    static struct fog_switches *switches;
    REQUIRE(switches || (switches = listen_anywhere(&address)));
    struct fog_source *source = fog_switch_source_new(switches, "fuzz", NULL, 0);
    struct fog_enforcer *enforcer = fog_openflow_enforcer_new(switches, &(struct fog_openflow_settings){0}, "fuzz", 10);
    struct fog_rule rule = {{fog_address_v4(0xcb007109), 128}, .action = fog_cursor_u8(&input) % 2};
    struct fog_error err;
    enforcer->set(enforcer, &rule, FOG_HOUR, &err);

    int peer = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(peer, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = true}, sizeof(struct linger));
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    REQUIRE(connect(peer, (struct sockaddr *)&address, sizeof address) == 0);
    int64_t now = START;
    for (struct fog_cursor piece; next_piece(&input, &piece); now += FOG_SECOND) {
        send(peer, piece.next, piece.left, MSG_DONTWAIT | MSG_NOSIGNAL);
        source->run(source, now, &checking_sink);
        enforcer->list(enforcer, check_status, NULL, &err);
    }
    close(peer);
    source->run(source, now, &checking_sink);
    enforcer->close(enforcer);
    source->close(source);
}
