#!/usr/bin/env bash
# Takes the public captures to the built-in models by other ways than as packets, and compares what is found:
# through softflowd to `watch --collect`, and as a flow log to `scan`.  USE=train leaves out the test captures.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tests/support/exports.bash
source tests/support/exports.bash
TRAFFIC=$(realpath "${FOGBELL_DATA:-../shared/data}/traffic")
PATH=$PWD/build:$PATH
BENCH=$PWD/bench
WAYS=${WAYS:-packets netflow5 netflow9 ipfix sampled log}
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"

# alerts_of WAY: for capture.pcap.
alerts_of() {
    case $1 in
    packets) fogbell scan --json capture.pcap ;;
    netflow5) through_softflowd capture.pcap -v 5 -a ;;
    netflow9) through_softflowd capture.pcap -v 9 -A milli ;;
    ipfix) through_softflowd capture.pcap -v 10 -A milli -b ;;
    sampled) through_softflowd capture.pcap -v 9 -A milli -s 10 ;;
    log) fogbell flows capture.pcap | fogbell scan --json - ;;
    esac
}

# Prints for each capture and way: way, kind, file, incidents, incidents that name the attack, kinds raised.
measure_all() {
    local file kind attacker victim use counted way
    while IFS=$'\t' read -r file kind attacker victim use counted _ <&3; do
        [[ $counted == yes && $kind != beacon && $use == "${USE:-$use}" ]] || continue
        zstd -qdcf "$TRAFFIC/$file" >capture.pcap
        for way in $WAYS; do
            alerts_of "$way" >found.json 2>log || { echo "$file, as $way: $(tail -n 1 log)" >&2; continue; }
            jq -L "$BENCH" -rs --arg way "$way" --arg kind "$kind" --arg attacker "$attacker" --arg victim "$victim" --arg file "$file" '
                include "attack";
                map(.fogbell | select(.state == "closed")) |
                [$way, $kind, $file, length,
                 (map(select(.kind == $kind and names_attack($attacker; $victim))) | length),
                 (map(.kind) | join(","))] | @tsv' found.json
        done
    done 3<"$TRAFFIC/MANIFEST.tsv"
}

measure_all | awk -F'\t' -v ways="$WAYS" '
    {
        way = $1; kind = $2; hit = kind == "benign" ? $4 > 0 : $5 > 0
        files[way, kind]++; hits[way, kind] += hit
        if (way == "packets") as_packets = hit
        else if (kind == "benign" ? hit : as_packets && !hit && way != "sampled" && kind ~ /scan|flood/)
            printf "%-7s %-9s %s  raised: %s\n", hit ? "false" : "lost", way, $3, $4 ? $6 : "nothing"
    }
    END {
        n_kinds = split("scan flood slow-dos brute-force tunnel arp-spoof benign", kinds, " ")
        printf "\nCaptures caught, and benign ones with an incident:\n%-9s", ""
        for (k = 1; k <= n_kinds; k++) printf " %12s", kinds[k]
        for (w = 1; w <= split(ways, names, " "); w++) {
            printf "\n%-9s", names[w]
            for (k = 1; k <= n_kinds; k++) printf " %12s", hits[names[w], kinds[k]] + 0 " of " files[names[w], kinds[k]] + 0
        }
        print ""
    }'
