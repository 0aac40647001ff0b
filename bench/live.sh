#!/usr/bin/env bash
# Measures `watch` in network namespaces, as root: the time from an attack's first packet to its block, the drops at
# tcpreplay's top speed, and the memory over a long replay.
# Usage: bench/live.sh [latency] [speed] [memory].  RUNS (5) and PACKETS (100000000) set how much of each is done,
# and MEMORY (64) the sensor's megabytes.
# shellcheck disable=SC2317  # The measure_ functions are called by name.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/build:$PATH
export LC_ALL=C
workloads=$PWD/build/workloads
# shellcheck source=bench/workloads/prepare.bash
source bench/workloads/prepare.bash
# shellcheck source=tests/support/network.bash
source tests/support/network.bash
scratch=$(mktemp -d)
trap 'remove_hosts; rm -rf "$scratch"' EXIT

start_afresh() {
    rm -rf state alerts.json
    printf '[sensor]\nmemory = %s\n' "${MEMORY:-64}" >sensor.conf
    start_sensor gateway -c sensor.conf --metrics 9100 "$@"
}

# Prints the time at which the kernel announces a new block.
await_block() { on gateway timeout 10 nft monitor elements | { grep -qE '^add element .* (drop|limit)[46]_' && echo "$EPOCHREALTIME"; }; }

time_attack() {
    local label=$1 run first
    shift
    for ((run = 0; run < ${RUNS:-5}; run++)); do
        start_afresh -i wan --block nftables
        coproc { await_block; }
        sleep ".$((300 + RANDOM % 700))" # At any phase of the sensor's timers.
        start_on attacker timeout 5 "$@" &>/dev/null
        read -r blocked <&"${COPROC[0]}"
        kill $! 2>/dev/null || true
        stop_sensor
        on gateway nft delete table inet fogbell
        on gateway nft 'add table inet end; add set inet end s { type mark; }; add element inet end s { 1 }; delete table inet end'
        wait
        first=$(date -d "$(jq -rs '.[0].fogbell.first' alerts.json)" +%s.%N)
        echo "$first $blocked"
    done | awk '{ print $2 - $1 }' | sort -n | awk -v label="$label" '{ delay[NR] = $1 }
        END { printf "%-42s %7.2f %7.2f\n", label, delay[int((NR + 1) / 2)], delay[NR]; exit delay[NR] > 1 }'
}

measure_latency() {
    make_gateway_network
    serve_web device
    printf '\n%-42s %7s %7s\n' 'First packet to block, in seconds' median worst
    time_attack 'SYN scan, 1,000 packets/s' nmap -n -Pn -sS -p1-4000 --min-rate 1000 --max-rate 1000 "$DEVICE"
    time_attack 'Connect scan, as fast as nmap goes' nmap -n -Pn -sT "$DEVICE"
    time_attack 'SYN flood, 1,000 packets/s' hping3 -nq -S -p 80 -i u950 "$DEVICE"
    time_attack 'SYN flood, forged sources, 1,000 packets/s' hping3 -nq -S -p 80 -i u950 --rand-source "$DEVICE"
    time_attack 'UDP flood, hping3 -i u80' hping3 -nq --udp -p 5683 -d 200 -i u80 "$DEVICE"
    remove_hosts
}

# Nothing is routed or answered on this link.
make_replay_link() {
    make_hosts player gateway
    for host in player gateway; do on "$host" sysctl -qw net.ipv6.conf.default.disable_ipv6=1; done
    cable player out gateway in
    on player ip link set out mtu 65535
    on gateway ip link set in mtu 65535
}

# replay WORKLOAD OPTION...: prints the packets sent, and how many a second.
replay() {
    on player tcpreplay -i out --topspeed --preload-pcap "${@:2}" "$workloads/$1.pcap" 2>/dev/null |
        awk '/^Rated:/ { rate = $(NF - 1) } /Successful packets:/ { sent = $3 } END { printf "%d %d\n", sent, rate }'
}

# Of all the sensor's processes, in MB: resident, and with shared pages counted once.
memory() {
    ip netns pids "$LAB-gateway" | sed 's|.*|/proc/&/smaps_rollup|' | xargs cat |
        awk '/^Rss:/ { rss += $2 } /^Pss:/ { pss += $2 } END { printf "%9.1f %9.1f", rss / 1024, pss / 1024 }'
}

counted() { sed -nE "s/,([0-9])/\1/g; s/^fogbell: stopped after.* ([0-9]+) $1.*/\1/p" sensor.log; }

measure_speed() {
    local name sent rate used
    make_replay_link
    printf '\n%-10s %10s %10s %10s %8s %9s %9s\n' 'Top speed' sent 'a second' read dropped 'RSS MB' 'PSS MB'
    for name in city flood; do
        start_afresh -i in
        read -r sent rate < <(replay "$name")
        used=$(memory)
        stop_sensor
        printf '%-10s %10d %10d %10d %8d %s\n' "$name" "$sent" "$rate" "$(counted packets)" "$(counted dropped)" "$used"
        (($(counted packets) == sent)) || status=1
    done
    remove_hosts
}

# The two workloads take turns, with other addresses in each pass.
measure_memory() {
    local name sent rate total=0
    make_replay_link
    start_afresh -i in
    printf '\n%-12s %9s %9s\n' 'Long replay' 'RSS MB' 'PSS MB'
    while ((total < ${PACKETS:-100000000})); do
        for name in city flood; do
            read -r sent rate < <(replay "$name" --loop 4 --unique-ip)
            total=$((total + sent))
        done
        printf '%12d %s\n' "$total" "$(memory)"
    done
    stop_sensor
    tail -n 1 sensor.log
    remove_hosts
}

(($#)) || set -- latency speed memory
if [[ $* != latency ]]; then
    prepare_workload city
    prepare_workload flood
fi
cd "$scratch"
status=0
for part; do "measure_$part"; done
exit "$status"
