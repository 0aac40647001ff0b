#!/usr/bin/env bash
# Scans every file of the public traffic set with the built-in models and default settings, and scores the result.
# An attack is caught when an incident of its kind names its attacker, or its victim where the attackers are many.
# Options go to `scan`: bench/detection.sh --memory 16
set -euo pipefail
cd "$(dirname "$0")/.."
TRAFFIC=${FOGBELL_DATA:-../shared/data}/traffic

# Prints for each file: use, counted, kind, incidents, incidents that name the attack, file, kinds raised.
scan_all() {
    local file kind attacker victim use counted alerts
    while IFS=$'\t' read -r file kind attacker victim use counted _; do
        [[ $kind != kind ]] || continue # The heading.
        alerts=$(build/fogbell scan --json "$@" "$TRAFFIC/$file" 2>build/detection.log) || { cat build/detection.log >&2; exit 1; }
        jq -L bench -rs --arg kind "$kind" --arg attacker "$attacker" --arg victim "$victim" --arg file "$file" \
            --arg use "$use" --arg counted "$counted" '
            include "attack";
            map(.fogbell) |
            [$use, $counted, $kind, length,
             (map(select(.kind == $kind and names_attack($attacker; $victim))) | length),
             $file, (map(.kind) | join(","))] | @tsv' <<<"$alerts"
    done <"$TRAFFIC/MANIFEST.tsv"
}

scan_all "$@" | awk -F'\t' '
    function share(part, whole) { return sprintf("%d of %d (%.1f%%)", part, whole, 100 * part / whole) }
    {
        use = $1; incidents = $4; caught = $5 > 0
        outcome = $3 == "benign" ? (incidents ? "false" : "") : !caught ? "missed" : incidents > 1 ? "split" : ""
        if ($2 == "no") { printf "not counted  %-5s  %s  raised: %s\n", use, $6, incidents ? $7 : "nothing"; next }
        if (outcome) printf "%-11s  %-5s  %s  raised: %s\n", outcome, use, $6, incidents ? $7 : "nothing"
        if ($3 == "benign") { benign[use]++; wrong[use] += incidents > 0; next }
        attacks[use]++; found[use] += caught; single[use] += incidents == 1
        if (incidents > most[use]) most[use] = incidents
    }
    END {
        printf "\n%-6s %-20s %-32s %s\n", "", "attacks caught", "benign files with an incident", "incidents per attack"
        for (i = split("test train", uses, " "); i > 0; i--) {
            use = uses[i]
            printf "%-6s %-20s %-32s one in %d, at most %d\n", use, share(found[use], attacks[use]),
                share(wrong[use], benign[use]), single[use], most[use]
        }
    }'
