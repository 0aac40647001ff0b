#!/usr/bin/env bash
# How many attacks the built-in models catch under each hard condition: new scenes, and the recordings of real tools.
set -euo pipefail
# shellcheck source=lab/training.bash
source "$(dirname "$0")/training.bash"

for stress in none slow busy ipv6 spread; do
    build/fogbell-lab check --seed 3 --rounds 3 --stress $stress --manifest="$RECORDINGS/MANIFEST.tsv" | sed "s/^/$stress\t/"
done >build/stress.tsv

awk -F'\t' '
    { all[$1, $4]++; caught[$1, $4] += $5 == "caught" || $5 == "split" }
    END {
        n_kinds = split("scan flood slow-dos brute-force tunnel", kinds, " ")
        n_rows = split("none slow busy ipv6 spread", rows, " ")
        printf "%-8s", ""
        for (k = 1; k <= n_kinds; k++) printf "%14s", kinds[k]
        for (r = 1; r <= n_rows; r++) {
            printf "\n%-8s", rows[r]
            for (k = 1; k <= n_kinds; k++) printf "%14s", (n = all[rows[r], kinds[k]]) ? caught[rows[r], kinds[k]] " of " n : "-"
        }
        print ""
    }' build/stress.tsv
echo "Every trial is in build/stress.tsv."
