#!/usr/bin/env bash
# Measures `anomaly` and `beacon`:  bench/habits.sh [city|splices|simulated|logs]...
#   city       false incidents in a simulated city that is learned for three days and then judged
#   splices    the week-long public captures: learns the first half, scans the second, then again with an intrusion in it
#   simulated  the same on simulated devices whose payloads, and so whose DNS, are cut off
#   logs       which infected devices of the labelled flow logs are named, and what the benign logs raise
set -euo pipefail
cd "$(dirname "$0")/.."
DATA=${FOGBELL_DATA:-../shared/data}
SEED=${SEED:-2026}
SPLICES=${SPLICES:-10}
PATH=$PWD/build:$PATH
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT

alerts() { fogbell scan --json "$@" 2>"$WORK/log" || { cat "$WORK/log" >&2 && exit 1; }; }

city() {
    local devices=2000 days=7
    fogbell-lab city --devices $devices --days $days --seed "$SEED" | alerts --learn-for 3d - >"$WORK/city"
    jq -r '.fogbell | "false  \(.first)  \(.kind)  \(.reasons[0])"' "$WORK/city"
    echo "city: $(wc -l <"$WORK/city") false in $((devices * days)) device-days," \
        "of which the last $((devices * (days - 3))) were judged against profiles; $(tail -1 "$WORK/log" | cut -d' ' -f4-)"
}

# splice_into NAME CAPTURE: prints NAME, the days judged, the false incidents, and the intrusions caught of each sort.
splice_into() {
    local first last middle address mac intrusion kind caught seed start
    read -r first last < <(capinfos -TrSae "$2" | cut -f2,3 | sed 's/\.[0-9]*//g')
    middle=$(((first + last) / 2))
    editcap -B $middle "$2" "$WORK/first.pcap"
    editcap -A $middle "$2" "$WORK/second.pcap"
    read -r address mac < <(fogbell baseline --json "$WORK/first.pcap" -o "$WORK/baseline" 2>/dev/null | jq -r '.devices |
        max_by([.normal[] | select(test("outside"))] | length) | "\(.address) \(.mac // "02:00:00:00:00:01")"')
    alerts --baseline "$WORK/baseline" "$WORK/second.pcap" >"$WORK/false"
    jq -r --arg name "$1" '.fogbell | "false  \($name)  \(.kind)  \(.reasons[0])"' "$WORK/false" >&2
    printf '%s\t%s\t%s' "$1" $((last - middle)) "$(wc -l <"$WORK/false")"
    for intrusion in beacon:beacon upload:anomaly lateral:anomaly; do
        kind=${intrusion#*:} caught=0
        for ((seed = 1; seed <= SPLICES; seed++)); do
            start=$(date -u -d "@$((middle + (last - middle) * seed / (SPLICES + 2)))" +%FT%T)
            fogbell-lab intrusion "${intrusion%:*}" --device "$address" --mac "$mac" --start "$start" \
                --seed $((SEED + seed + $(cksum <<<"$1" | cut -c1-6))) >"$WORK/intrusion.pcap"
            alerts --baseline "$WORK/baseline" "$WORK/second.pcap" "$WORK/intrusion.pcap" | sort >"$WORK/raised"
            if sort "$WORK/false" | comm -13 - "$WORK/raised" | jq -es --arg kind "$kind" --arg address "$address" \
                'any(.fogbell | .kind == $kind and (.attackers | index($address)))' >/dev/null; then
                caught=$((caught + 1))
            fi
        done
        printf '\t%s' $caught
    done
    echo
}

sum_up() {
    awk -F'\t' -v each="$SPLICES" '
        BEGIN { format = "%-20s %11s %6s %8s %8s %8s\n"; printf format, "", "days judged", "false", "beacon", "upload", "lateral" }
        { printf format, $1, sprintf("%.1f", $2 / 86400), $3, $4, $5, $6; for (i = 2; i <= 6; i++) sum[i] += $i }
        END {
            printf format, "all", sprintf("%.1f", sum[2] / 86400), sum[3], sum[4], sum[5], sum[6]
            printf "caught %d of %d (%.1f%%)\n", caught = sum[4] + sum[5] + sum[6], all = 3 * each * NR, 100 * caught / all
        }'
}

splices() {
    awk -F'\t' '$2 == "benign" && $9 ~ /one week/ { print $1 }' "$DATA/traffic/MANIFEST.tsv" | while read -r file; do
        zstd -qdc "$DATA/traffic/$file" >"$WORK/week.pcap"
        splice_into "$(basename "$file" .pcap.zst)" "$WORK/week.pcap"
    done | sum_up
}

simulated() {
    for device in {1..12}; do
        fogbell-lab city --devices 1 --seed $((SEED + device)) | editcap -s 54 -F pcap - "$WORK/week.pcap"
        splice_into "device $device" "$WORK/week.pcap"
    done | sum_up
}

# A device counts as infected when it is local and opens a connection that the log calls malicious.
logs() {
    local log infected
    for log in "$DATA"/flow-logs/*/*.zst; do
        infected=$(zstd -qdc "$log" | awk -F'\t' '!/^#/ && /Malicious/ && $3 ~ /^(192\.168|10)\./ { print $3 }' | sort -u | paste -sd,)
        alerts "$log" | jq -rs --arg name "$(basename "$log" | cut -d. -f1)" --arg infected "$infected" \
            --arg attacked "$(zstd -qdc "$log" | grep -c Malicious || true)" '
            def kinds: if length == 0 then "nothing" else group_by(.kind) | map("\(length) \(.[0].kind)") | join(", ") end;
            map(.fogbell) | map(select(.attackers[0] | IN($infected | split(",")[]))) as $naming |
            [$name, if $infected != "" then "\($infected) " + if $naming == [] then "missed" else "named" end
                    elif $attacked == "0" then "benign" else "probed from outside" end, "raised \(kinds)"] | @tsv'
    done | awk -F'\t' '{ printf "%-32s %-26s %s\n", $1, $2, $3 }'
}

(($#)) || set -- city splices simulated logs
for part; do
    case $part in
    city | splices | simulated | logs) "$part" ;;
    *) echo "no part is called $part" >&2 && exit 2 ;;
    esac
    echo
done
