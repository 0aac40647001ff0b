#!/usr/bin/env bash
# Trains a model on each public table with `train --live`, and scans every file of the public traffic set with it.
# An attack is caught when any of its incidents names the attacker, or the victim where the attackers are many.
set -euo pipefail
cd "$(dirname "$0")/.."
DATA=${FOGBELL_DATA:-../shared/data}
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT

# Prints for each counted file: its kind, its incidents, and those that name the attack.
scan_all() {
    local file kind attacker victim counted
    while IFS=$'\t' read -r file kind attacker victim _ counted _; do
        [[ $counted == yes ]] || continue
        build/fogbell scan --json --model "$WORK/model" "$DATA/traffic/$file" >"$WORK/alerts" 2>"$WORK/log" ||
            { cat "$WORK/log" >&2; exit 1; }
        jq -L bench -nc --arg kind "$kind" --arg attacker "$attacker" --arg victim "$victim" --slurpfile alerts "$WORK/alerts" '
            include "attack";
            $alerts | map(.fogbell | select(.evidence.rows == "flows")) |
            [$kind, length, (map(select(names_attack($attacker; $victim))) | length)]'
    done <"$DATA/traffic/MANIFEST.tsv"
}

echo "| Trained on | Columns | Attack captures caught | Benign captures with an incident | False incidents |"
echo "|---|---|---|---|---|"
while read -r name table; do
    columns=$(build/fogbell train --live --json "$DATA/tables/$table.zst" -o "$WORK/model" 2>/dev/null | jq '.features | length')
    scan_all | jq -rs --arg name "$name" --arg columns "$columns" '
        map(select(.[0] == "benign")) as $benign | map(select(.[0] | IN("benign", "arp-spoof") | not)) as $attacks |
        "| \($name) | \($columns) | \($attacks | map(select(.[2] > 0)) | length) of \($attacks | length) | " +
        "\($benign | map(select(.[1] > 0)) | length) of \($benign | length) | \($benign | map(.[1]) | add) |"'
done <<'TABLES'
KDD99 kdd99/kddcup.data_10_percent
NSL-KDD nsl-kdd/KDDTrain+.txt
UNSW-NB15 unsw-nb15/UNSW_NB15_testing-set.csv
CICIDS2017 cicids2017/sample-78-features.csv
ToN-IoT ton-iot/train_test_network.csv
BoT-IoT bot-iot/Data_exfiltration.csv
NF-BoT-IoT-v2 bot-iot/NF-BoT-IoT-v2-sample.csv
TABLES
