# The network of one scenario.  Commands run on the client, and no link leaves these namespaces.
#
#   wan 10.77.1.0/24 ── gateway (.1) ── lan 10.77.2.0/24: server (.20), client (.66)
# shellcheck disable=SC2034

client=10.77.2.66 server=10.77.2.20 gateway=10.77.2.1
host=$server # The server as a URL writes it.
watched=lan  # The segment that is captured, as by a mirror port.
declare -A SUBNET=([wan]=1 [lan]=2)

# on HOST COMMAND...
on() { ip netns exec "$@"; }

# Waits up to 20 s for a command to succeed.
await() {
    local try
    for ((try = 0; try < 100; try++)); do
        if "$@"; then return; fi
        sleep .2
    done
    echo "Gave up waiting for: $*" >&2
    return 1
}

# plug HOST INTERFACE SEGMENT NUMBER
plug() {
    local subnet=${SUBNET[$3]}
    ip -n switch link add "$1-$2" up master "$3" type veth peer name "$2" netns "$1"
    on "$1" ethtool -K "$2" tx off tso off gso off gro off >/dev/null
    ip -n "$1" -batch - <<END
link set lo up
link set $2 up
address add 10.77.$subnet.$4/24 dev $2
address add fd77:$subnet::$4/64 dev $2 nodad
END
}

# join HOST SEGMENT NUMBER
join() {
    [[ -e /run/netns/$1 ]] || ip netns add "$1"
    plug "$1" eth0 "$2" "$3"
    ip -n "$1" route add default via "10.77.${SUBNET[$2]}.1"
    ip -n "$1" route add default via "fd77:${SUBNET[$2]}::1"
}

make_network() {
    local segment
    ip netns attach client $$
    ip netns add switch
    ip netns add gateway
    on switch sysctl -qw net.ipv6.conf.default.disable_ipv6=1
    on gateway sysctl -qw net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1 net.ipv6.conf.default.accept_dad=0
    for segment in wan lan; do
        ip -n switch link add "$segment" up type bridge mcast_snooping 0
        plug gateway "$segment" "$segment" 1
    done
    ip -n gateway route add blackhole default # Replies to forged addresses end here.
    join server lan 20
    join client lan 66
}

# filter HOST HOOK RULE
filter() { on "$1" nft "add table inet lab; add chain inet lab $2 { type filter hook $2 priority 0; }; add rule inet lab $2 $3"; }

# Each with_WORD is a set-up word of the scenario tables.  `WORD=VALUE` passes it an argument.

with_lan() { :; }

with_routed() {
    ip link delete eth0
    join client wan 66
    client=10.77.1.66 gateway=10.77.1.1 watched=wan
}

with_ipv6() {
    client=fd77:${SUBNET[$watched]}::66 server=fd77:2::20 host='[fd77:2::20]'
    sleep 2 # Link-local addresses must pass duplicate detection first.
}

with_offloads() {
    local end
    for end in client server; do on "$end" ethtool -K eth0 tx on tso on gso on gro on >/dev/null; done
}

# The server ignores all but ports 22 and 80.
with_firewall() {
    filter server input 'tcp dport { 22, 80 } accept'
    filter server input 'icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } accept'
    filter server input drop
}

with_rejects() { filter gateway forward 'reject with icmpx admin-prohibited'; }

# Linux sends one ICMP error a second to a host; many small devices have no such limit.
with_unlimited_icmp() { on server sysctl -qw net.ipv4.icmp_ratemask=0; }

with_small_mtu() { ip -n gateway link set lan mtu 1300; }

# More hosts, for a sweep to find.  The gateway drops what is sent to absent ones, unless they are in the first /26.
with_neighbours() {
    local number
    for number in 7 21 22 40 101; do join "host$number" lan "$number"; done
    filter gateway forward 'iifname wan ip daddr != { 10.77.2.0/26, 10.77.2.101 } drop'
    victim=10.77.2.0/24
    [[ $server != *:* ]] || victim=fd77:2::/64
}

with_forged() { attacker=many; }

# Twelve reflectors on the server, and a victim on the watched segment.
with_reflectors() {
    local number
    for number in {200..211}; do ip -n server address add "10.77.2.$number/24" dev eth0; done
    join victim wan 30
    attacker=many victim=10.77.1.30 watched=wan
}
