#include "traffic/live/host.h"

#include <ifaddrs.h>
#include <linux/rtnetlink.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"

struct finder {
    void (*each)(void *context, const struct fog_host_address *found);
    void *context;
};

static uint32_t bits_of(const struct sockaddr *netmask)
{
    struct fog_address mask = fog_address_of_socket(netmask);
    uint32_t bits = netmask->sa_family == AF_INET ? 96 : 0;
    for (size_t i = bits / 8; i < sizeof mask.bytes; i++) {
        bits += (uint32_t)__builtin_popcount(mask.bytes[i]);
    }
    return bits;
}

static void find_own(const struct finder *finder)
{
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0) {
        return;
    }
    for (const struct ifaddrs *own = all; own; own = own->ifa_next) {
        if (own->ifa_addr && (own->ifa_addr->sa_family == AF_INET || own->ifa_addr->sa_family == AF_INET6)) {
            finder->each(finder->context, &(struct fog_host_address){FOG_HOST_OWN, fog_address_of_socket(own->ifa_addr),
                                                                     bits_of(own->ifa_netmask)});
        }
    }
    freeifaddrs(all);
}

static void find_in_route(const struct finder *finder, struct rtattr *attribute, int left)
{
    for (; RTA_OK(attribute, left); attribute = RTA_NEXT(attribute, left)) {
        size_t lead = attribute->rta_type == RTA_VIA ? sizeof(struct rtvia) : 0, size = RTA_PAYLOAD(attribute) - lead;
        if ((attribute->rta_type == RTA_GATEWAY || lead) && (size == 4 || size == 16)) {
            struct fog_host_address found = {FOG_HOST_GATEWAY, fog_address_v4(0), 128};
            memcpy(found.address.bytes + 16 - size, (char *)RTA_DATA(attribute) + lead, size);
            finder->each(finder->context, &found);
        } else if (attribute->rta_type == RTA_MULTIPATH) {
            struct rtnexthop *hop = RTA_DATA(attribute);
            for (int rest = (int)size; rest > 0; rest -= RTNH_ALIGN(hop->rtnh_len), hop = RTNH_NEXT(hop)) {
                find_in_route(finder, RTNH_DATA(hop), hop->rtnh_len - (int)sizeof *hop);
            }
        }
    }
}

/* /proc/net/route would show only the main table, and one hop of a route that has several. */
static void find_gateways(const struct finder *finder)
{
    struct {
        struct nlmsghdr header;
        struct rtmsg route;
    } request = {.header = {sizeof request, RTM_GETROUTE, NLM_F_REQUEST | NLM_F_DUMP, 0, 0}};
    struct nlmsghdr answer[8192 / sizeof(struct nlmsghdr)];
    int kernel = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    bool has_more = send(kernel, &request, sizeof request, 0) > 0;
    for (ssize_t left; has_more && (left = recv(kernel, answer, sizeof answer, 0)) > 0;) {
        for (struct nlmsghdr *part = answer; has_more && NLMSG_OK(part, left); part = NLMSG_NEXT(part, left)) {
            has_more = part->nlmsg_type == RTM_NEWROUTE;
            if (has_more) {
                find_in_route(finder, RTM_RTA(NLMSG_DATA(part)), (int)RTM_PAYLOAD(part));
            }
        }
    }
    close(kernel);
}

/* With a local cache, /etc/resolv.conf names only that. */
static void find_resolvers(const struct finder *finder)
{
    static const char *const paths[] = {"/etc/resolv.conf", "/run/systemd/resolve/resolv.conf",
                                        "/run/dnsmasq/resolv.conf", "/run/NetworkManager/no-stub-resolv.conf"};
    for (size_t i = 0; i < FOG_COUNT(paths); i++) {
        FILE *file = fopen(paths[i], "re");
        if (!file) {
            continue;
        }
        struct fog_host_address found = {.role = FOG_HOST_RESOLVER, .network_bits = 128};
        for (char line[256], text[64]; fgets(line, sizeof line, file);) {
            if (sscanf(line, " nameserver %63[0-9a-fA-F.:]", text) == 1 && fog_address_parse(text, &found.address)) {
                finder->each(finder->context, &found);
            }
        }
        fclose(file);
    }
}

void fog_host_addresses(void (*each)(void *context, const struct fog_host_address *found), void *context)
{
    const struct finder finder = {each, context};
    find_own(&finder);
    find_gateways(&finder);
    find_resolvers(&finder);
}
