# Sensors at sites that all use the same addresses, in one network namespace.  Each site is a cable into which captures
# are replayed.  It needs network.bash and servers.bash.

declare -gA PID

# enter_city SITE...
enter_city() {
    local site
    need_root
    need_servers
    # A sensor reads the broker's certificate after it has given up root.
    WORK=$(mktemp -d)
    chmod 755 "$WORK"
    cd "$WORK" || return
    make_hosts city
    on city sysctl -qw net.ipv6.conf.default.disable_ipv6=1
    for site; do
        on city ip link add "$site" up type veth peer name "$site-feed"
        on city ip link set "$site-feed" up
    done
}

# start_site SITE OPTION...: its alerts go to SITE.json, and the rest to SITE.log.
start_site() {
    local before
    before=$(grep -sc '^fogbell: watching ' "$1.log") || true
    start_on city fogbell watch --json -i "$1" --state "$1-state" "${@:2}" >>"$1.json" 2>>"$1.log"
    PID[$1]=$!
    await has_started "$1" "${before:-0}"
}

has_started() { (($(grep -c '^fogbell: watching ' "$1.log") > $2)); }

# stop NAME: fails unless it ends well.
stop() {
    kill -TERM "${PID[$1]}"
    wait "${PID[$1]}"
}

crash() {
    kill -KILL "${PID[$1]}"
    wait "${PID[$1]}" || true
}

# scan_packets ATTACKER VICTIM: for craft.
scan_packets() {
    awk -v from="$1" -v to="$2" 'BEGIN { for (port = 1; port <= 300; port++) {
        print port / 1e4, from, 40000, to, port, "S", 0, 1, 0
        print port / 1e4, to, port, from, 40000, "RA", 0, 0, 2 } }'
}

# replay SITE: the packets on standard input.
replay() {
    craft >replay.pcap
    on city tcpreplay -q --pps 10000 -i "$1-feed" replay.pcap &>/dev/null
}

# scan SITE N: 10.0.1.N scans 10.0.2.N.
scan() { scan_packets "10.0.1.$2" "10.0.2.$2" | replay "$1"; }

# raised SITE N: whether the sensor has reported that scan.
raised() { jq -es "any(.src_ip == \"10.0.1.$2\")" "$1.json" &>/dev/null; }

# documented TITLE: the commands of docs/fleet.md that start with the comment TITLE, for a broker on this machine.
documented() {
    sed -n "/^# $1/,/^\`\`\`/p" "$ROOT/docs/fleet.md" | sed '$d; s/broker\.example/localhost/'
}

set_broker_up() {
    on city bash -ec "$(documented 'Set the broker up')" 2>/dev/null
}

start_broker() {
    on city bash -ec "$(documented 'Start the broker')" 3>&-
    await listens city 8883
}

# stop_broker [SIGNAL]
stop_broker() {
    kill "-${1:-TERM}" "$(<mosquitto.pid)"
    await not listens city 8883
}

enrol() { on city bash -ec "$(documented 'Enrol a sensor' | sed "s/gw-07/$1/")"; }

# For teardown: bats shows the logs if the test has failed.
leave_city() {
    [[ ${WORK:-} ]] || return 0
    tail -n 20 ./*.log 2>/dev/null || true
    remove_hosts
    rm -r "$WORK"
}
