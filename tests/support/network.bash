# Hosts in network namespaces, with a sensor on one of them.  No link leaves them.  Call remove_hosts at the end.
# shellcheck disable=SC2034

# shellcheck source=tests/support/checks.bash
source "$(dirname "${BASH_SOURCE[0]}")/checks.bash"
PATH=$PATH:/usr/sbin:/sbin
LAB=fogbell-$$-$RANDOM
HOSTS=()

make_hosts() {
    local host
    for host; do
        ip netns add "$LAB-$host"
        HOSTS+=("$host")
        on "$host" ip link set lo up
    done
}

remove_hosts() {
    local host
    for host in "${HOSTS[@]}"; do
        ip netns pids "$LAB-$host" | xargs -r kill -KILL 2>/dev/null || true
        ip netns delete "$LAB-$host"
    done
    HOSTS=()
}

# on HOST COMMAND...
on() { nsenter --net="/run/netns/$LAB-$1" "${@:2}"; }

# start_on HOST COMMAND...: in the background, with its process id in $!.  It must not hold the descriptor of bats.
start_on() {
    nsenter --net="/run/netns/$LAB-$1" "${@:2}" 3>&- &
}

# cable HOST INTERFACE HOST INTERFACE.  Offloads are off unless OFFLOADS is set.
cable() {
    on "$1" ip link add "$2" up type veth peer name "$4" netns "$LAB-$3"
    on "$3" ip link set "$4" up
    [[ -n ${OFFLOADS:-} ]] && return
    on "$1" ethtool -K "$2" tx off tso off gso off gro off >/dev/null
    on "$3" ethtool -K "$4" tx off tso off gso off gro off >/dev/null
}

# listens HOST PORT
listens() { [[ $(on "$1" ss -Hlntu "sport = $2") ]]; }

# serve_web HOST: on port 80, with /private behind a password.
serve_web() {
    mkdir -p site/private
    echo lamp | tee site/index.html >site/private/index.html
    echo /private:admin:lantern7 >httpd.conf
    start_on "$1" busybox httpd -f -h site -c "$PWD/httpd.conf"
    await listens "$1" 80
}

# fetches HOST ADDRESS [SECONDS]
fetches() { [[ $(on "$1" curl -sg --noproxy '*' --max-time "${3:-5}" "http://$2/") == lamp ]]; }

# pings HOST ADDRESS
pings() { on "$1" ping -qc1 -W.3 "$2" >/dev/null; }

# start_sensor HOST OPTION...: alerts go to alerts.json, and the rest to sensor.log.  WRAPPER is run in front of it.
start_sensor() {
    : >sensor.log
    start_on "$1" "${WRAPPER[@]}" fogbell watch --json --state state "${@:2}" >>alerts.json 2>>sensor.log
    SENSOR=$!
    await logged '^fogbell: watching '
}

# Fails unless it ends well.
stop_sensor() {
    kill -TERM "$SENSOR"
    wait "$SENSOR"
}

logged() { grep -qE -- "$1" sensor.log; }

# alerted CONDITION: whether any alert so far meets it, in the language of jq.
alerted() { jq -es "any($1)" alerts.json &>/dev/null; }

# One line for each closed incident: kind, attackers, victims.
incidents() {
    jq -r '.fogbell | select(.state == "closed") |
        [.kind, if .attacker_count > 5 then "many" else .attackers[] end, if .victim_count > 5 then "many" else .victims[] end] |
        join(" ")' alerts.json
}

# For teardown: bats shows this if the test has failed.
show_sensor() { tail -n 40 sensor.log alerts.json 2>/dev/null || true; }

# The attacker and the client are outside, behind a router of their own, so their MAC addresses prove nothing:
#
#   attacker ─┐                    wan               lan
#             ├─ router ── 198.51.100.0/24 ── gateway ── 10.0.0.0/24 ── device
#   client ───┘         .1                 .2         .1              .9
ATTACKER=203.0.113.9 CLIENT=192.0.2.7 ROUTER=198.51.100.1 WAN=198.51.100.2 LAN=10.0.0.1 DEVICE=10.0.0.9
ATTACKER6=2001:db8:a::9 DEVICE6=fd00::9

# address HOST INTERFACE IPV4 IPV6
address() { printf 'address add %s/24 dev %s\naddress add %s/64 dev %s nodad\n' "$3" "$2" "$4" "$2" | on "$1" ip -batch -; }

# route_via HOST IPV4 IPV6
route_via() { printf 'route add default via %s\n' "$2" "$3" | on "$1" ip -batch -; }

make_gateway_network() {
    local host
    make_hosts attacker client router gateway device
    for host in "${HOSTS[@]}"; do on "$host" sysctl -qw net.ipv6.conf.default.accept_dad=0; done
    for host in router gateway; do on "$host" sysctl -qw net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1; done
    cable attacker eth0 router eth0
    cable client eth0 router eth1
    cable router eth2 gateway wan
    cable gateway lan device eth0
    address attacker eth0 $ATTACKER $ATTACKER6
    address client eth0 $CLIENT 2001:db8:c::7
    address router eth0 203.0.113.1 2001:db8:a::1
    address router eth1 192.0.2.1 2001:db8:c::1
    address router eth2 $ROUTER 2001:db8::1
    address gateway wan $WAN 2001:db8::2
    address gateway lan $LAN fd00::1
    address device eth0 $DEVICE $DEVICE6
    route_via attacker 203.0.113.1 2001:db8:a::1
    route_via client 192.0.2.1 2001:db8:c::1
    route_via gateway $ROUTER 2001:db8::1
    route_via device $LAN fd00::1
    on router ip -batch - <<END
route add 10.0.0.0/24 via $WAN
route add fd00::/64 via 2001:db8::2
route add blackhole default
END
}

# metric NAME: its value, from a sensor on the gateway that has --metrics 9100.
metric() { on gateway curl -s --noproxy '*' 127.0.0.1:9100/metrics | awk -v name="fogbell_$1" '$1 == name { print $2 }'; }

# metric_is NAME OPERATOR NUMBER
metric_is() { awk "{ exit !(\$1 $2 $3) } END { if (!NR) exit 1 }" < <(metric "$1"); }
