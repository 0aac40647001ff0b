#!/usr/bin/env bash
# Makes one of each file that users store, from simulated traffic, with what they should give: make.sh FOLDER
# Run it once for a new format version.  No test runs it, and a folder that it has made is never made again.
set -euo pipefail
PATH=$(realpath "$(dirname "$0")/../../build"):$PATH
# shellcheck source=tests/support/network.bash
source "$(dirname "$0")/../support/network.bash"
mkdir "$1"
out=$(realpath "$1")
cd "$(mktemp -d)"
trap 'jobs -p | xargs -r kill; wait; rm -rf "$PWD"' EXIT
chmod 755 .

make_models() {
    fogbell-lab scene demo >demo.pcap
    printf '%s\n' '10.0.0.66 10.0.0.9 2026-03-01 10:00:42 2026-03-01 10:00:44 scan' '203.0.113.9 brute-force' >labels.txt
    fogbell flows --labels labels.txt demo.pcap >all.csv
    awk -F, 'NR == 1 || seen[$NF]++ % ($NF == "benign" ? 30 : $NF == "scan" ? 10 : 1) == 0' all.csv >train.csv
    awk 'NR % 15 == 1' train.csv >"$out/rows.csv"
    fogbell train all.csv --forget-rows -o "$out/trees.model" -r 'boost(rounds=20, depth=3)'
    # Every method, so that each one's part of the format is held.
    fogbell train train.csv -o "$out/methods.model" -r '
        keep(service, conn_state, duration, pkts_toserver, bytes_toserver, bytes_toclient, gap_std) | vote(ordinal | infogain(4) | tree,
        quantile | onehot | logistic, log | zscore | svm, minmax | gainratio(4) | knn,
        bpso(particles=4, rounds=2) | c45, cpio(pigeons=4, rounds=2) | bag(forest(trees=2), bags=2),
        adaboost(tree(depth=1), rounds=3), stack(mlp(hidden=8, epochs=2), boost(rounds=2), folds=2), cascade(elm(hidden=12)),
        xception(width=16, middle=1, epochs=1, knots=8), bilstm(hidden=8, epochs=1, knots=8),
        qidi(side=3) | csom(population=5, rounds=2) | rmml(hidden=8, epochs=1, knots=8))'
    for name in trees methods; do fogbell predict "$out/$name.model" "$out/rows.csv" --probabilities >"$out/$name.csv"; done
}

make_baseline() {
    fogbell-lab city --devices 20 --days 3 | fogbell baseline - -o "$out/city.baseline" >/dev/null
    fogbell inspect --json "$out/city.baseline" | jq -c '.devices[] | {address, mac, name, role, state, first, last}' >"$out/devices.json"
    fogbell-lab intrusion lateral --device 10.0.1.2 --mac 00:22:c1:00:01:02 --start 2026-03-04T12:00:00 |
        zstd -19 >"$out/lateral.pcap.zst"
}

api() { curl -sS --fail-with-body --noproxy '*' -b cookies -c cookies -H "X-CSRF-Token: ${csrf:-}" "http://127.0.0.1:18470/api/$1" "${@:2}"; }
gives() { api "$1" | holds "$2"; }
number_of() { api "incidents?kind=$1" | jq '.incidents[0].number'; }
is_done() { await gives log 'all(.actions[].commands[]?; .state == "done")'; }

make_folders() {
    local sensor console
    cp "$out/trees.model" .
    printf '[sensor]\nname = gw-07\nmodel = trees.model\nstate = sensor\n' >site.conf
    timeout --preserve-status 10 fogbell watch -c site.conf --follow all.csv >/dev/null
    fogbell watch -c site.conf --follow all.csv &
    sensor=$!
    await test -S sensor/control.sock
    fogbell console -c site.conf --data console --reference train.csv --listen 127.0.0.1:18470 --json >console.json &
    console=$!
    await test -s console.json
    csrf=$(jq '{secret: (.link | sub(".*[=/#]"; "")), name: "analyst", password: "lantern harbour 7"}' console.json |
        api welcome --json @- | jq -r .csrf)
    await gives incidents '.count == 2'
    api tokens --json '{"name": "tests"}' | jq -r .token >"$out/token"
    api "incidents/$(number_of scan)/mark" --json '{"mark": "false"}'
    api "incidents/$(number_of brute-force)/mark" --json '{"mark": "true"}'
    api incidents/acknowledge --json "{\"incidents\": [$(number_of brute-force)]}"
    api blocks --json '{"sensors": "all", "address": "192.0.2.0/25", "seconds": 604800}'
    api models/retrain --json '{}'
    api models/promote --json '{"candidate": 1, "sensors": "all", "despite_warnings": true}'
    is_done
    kill "$sensor"
    wait "$sensor"
    # This one waits for the sensor.
    api models/rollback --json '{"sensors": "all"}'
    kill "$console"
    wait "$console"

    # Nothing of this machine stays.
    rm sensor/follow-*
    sed -i -E 's/"boot":"[^"]*"/"boot":"00000000-0000-0000-0000-000000000000"/' sensor/blocks.json
    cp -r sensor console "$out"
    date -u '+%F %T' >"$out/made-at"
}

make_key() {
    head -c 32 /dev/urandom >"$out/anonymize.key"
    chmod 600 "$out/anonymize.key"
    fogbell flows --anonymize-key "$out/anonymize.key" "$out/lateral.pcap.zst" | cut -d, -f3,5 | LC_ALL=C sort -u >"$out/anonymized.csv"
}

make_models
make_baseline
make_folders
make_key
