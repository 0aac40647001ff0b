#!/usr/bin/env bash
# Measures the training method on what it has not seen.  Each fold leaves out whole sources of captures and whole tools,
# trains on the rest, and scans what it left out: as it is, and varied with ordinary traffic on the attacker's address.
# Last, the built-in models scan scenes from a seed that they were not trained on.
set -euo pipefail
# shellcheck source=lab/training.bash
source "$(dirname "$0")/training.bash"
FOLDS=5
WORK=build/validation

check() {
    build/fogbell-lab check --seed 2 "$@"
}

# check_without SOURCE,...
check_without() {
    local table models=()
    for table in "$WORK"/*.csv; do
        awk -F, -v out=",$1," 'NR == 1 || !index(out, "," $(NF - 2) ",")' "$table" | fit "${table%.csv}.model" &>"$WORK/log"
        models+=(--model "${table%.csv}.model")
    done
    check --rounds 0 --variants 6 --sources "$1" "${MANIFESTS[@]/#/--manifest=}" "${models[@]}"
}

write_rows $WORK
for ((fold = 0; fold < FOLDS; fold++)); do
    check_without "$(awk -F'\t' '$5 == "train" { print $7 }' "${MANIFESTS[@]}" | LC_ALL=C sort -u |
        awk "NR % $FOLDS == $fold" | paste -sd,)"
done >$WORK/trials.tsv
check --rounds 10 >>$WORK/trials.tsv

awk -F'\t' '
    {
        group = $1 == "simulated" ? "scenes" : ($1 ~ "/" ? "public, " : "tools, ") ($2 ~ /#0$/ ? "as captured" : "varied")
        if ($5 != "packets") group = $5 ($1 == "simulated" ? ", scenes" : ", captures")
        groups[group]; count[group, $4]++
    }
    END {
        for (g in groups) {
            caught = count[g, "caught"] + count[g, "split"]
            printf "%-20s caught %4d of %4d (%d in several incidents; %d more too faint to count), false in %3d of %4d\n",
                g, caught, caught + count[g, "missed"] + count[g, "misnamed"], count[g, "split"], count[g, "faint"],
                count[g, "false"], count[g, "false"] + count[g, "quiet"]
        }
    }' $WORK/trials.tsv | sort
echo "Every trial is in $WORK/trials.tsv."
