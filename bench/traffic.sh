#!/usr/bin/env bash
# Times fogbell beside two flow meters on the City and Flood workloads, and checks what `scan` finds in them.
# Usage: bench/traffic.sh [city] [flood].  RUNS (3) sets how often each command runs; the fastest run counts.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/build:$PATH:/usr/sbin
export LC_ALL=C
workloads=build/workloads
mkdir -p "$workloads"
scratch=$(mktemp -d "$workloads/run.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

# shellcheck source=bench/workloads/prepare.bash
source bench/workloads/prepare.bash

# Prints the label, the fastest wall time in seconds and the highest peak memory in kB.  All output goes to files.
measure() {
    local label=$1 run start
    shift
    for ((run = 0; run < ${RUNS:-3}; run++)); do
        rm -rf "$scratch/out"
        mkdir "$scratch/out"
        start=$EPOCHREALTIME
        if ! command time -f %M -o "$scratch/peak" "$@" >"$scratch/out/stdout" 2>"$scratch/stderr"; then
            cat "$scratch/stderr" >&2
            return 1
        fi
        echo "$start $EPOCHREALTIME $(<"$scratch/peak")"
    done | awk -v label="$label" 'NR == 1 || $2 - $1 < best { best = $2 - $1 } $3 > peak { peak = $3 }
        END { if (NR) print label "\t" best "\t" peak }'
}

# A `default` model of flow rows, which learns the City's planted attacks.
train_model() {
    prepare_workload city
    jq -r '.planted[] | "\(.attacker // "any") \(.victim // "any") \(.kind)"' "$workloads/city.json" >"$scratch/labels"
    fogbell flows --labels "$scratch/labels" "$workloads/city.pcap" 2>/dev/null |
        fogbell train - -o "$scratch/flows.model" &>/dev/null
}

time_all() {
    local file=$1
    measure "reading alone" tcpdump -nr "$file" 'ether proto 0xfffe'
    measure nfpcapd nfpcapd -r "$file" -w "$scratch/out"
    measure softflowd softflowd -d -r "$file" -m 1000000 -p "$scratch/out/pid" -c none
    measure "fogbell flows" fogbell flows "$file"
    measure "fogbell flows --json" fogbell flows --json "$file"
    measure "fogbell scan --model" fogbell scan --json --model "$scratch/flows.model" "$file"
    measure "fogbell scan --memory 16" fogbell scan --json --memory 16 "$file"
    measure "fogbell scan, one core" taskset -c "$(first_core)" fogbell scan --json --threads 1 "$file"
    measure "fogbell scan" fogbell scan --json "$file" # Last, since its output is checked.
}

first_core() {
    awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status
}

print_table() {
    awk -F'\t' '$1 ~ /^(nfpcapd|softflowd)$/ && (!peer || $2 < peer) { peer = $2 }
        NR == 1 { printf "%-24s %9s %9s  %s\n", "", "seconds", "peak MB", "speed, to the faster flow meter" }
        { printf "%-24s %9.3f %9.1f%s\n", $1, $2, $3 / 1024, $1 ~ /^fogbell/ ? sprintf("  %.1fx", peer / $2) : "" }'
}

# Both read the incidents that `scan` printed, and fail if they fall short.
check_city() {
    jq -rs --slurpfile truth "$workloads/city.json" -f bench/workloads/city.jq
}

check_flood() {
    jq -rs 'map(.fogbell | "\(.kind) on \(.victims | join(", "))") | if . == ["flood on 192.0.2.10"]
        then "One incident: \(.[0])" else error("expected one flood, found \(.)") end'
}

(($#)) || set -- city flood
train_model
status=0
for name; do
    prepare_workload "$name"
    printf '\n%s: %s MB, on %s cores of %s\n' "$name" "$(($(stat -c %s "$workloads/$name.pcap") / 1000000))" "$(nproc)" \
        "$(awk -F': ' '/^model name/ { print $2; exit }' /proc/cpuinfo)"
    time_all "$workloads/$name.pcap" | print_table
    if [[ $name == city ]]; then check_city; else check_flood; fi <"$scratch/out/stdout" || status=1
done
exit "$status"
