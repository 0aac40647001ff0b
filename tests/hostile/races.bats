#!/usr/bin/env bats
# The threaded paths under ThreadSanitizer, from `make race-build`.  Archer tells it how OpenMP's threads wait.
load ../support/common
load ../support/network

setup() {
    [[ -x $RELEASE/race/fogbell ]] || unmet "needs 'make race-build'"
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$RELEASE/race:$PATH
    OMP_TOOL_LIBRARIES=$(clang -print-resource-dir)/../../libarcher.so
    export OMP_TOOL_LIBRARIES OMP_WAIT_POLICY=passive OMP_NUM_THREADS=3
    export TSAN_OPTIONS='ignore_noninstrumented_modules=1 halt_on_error=1 exitcode=99'
    fogbell-lab scene demo >a.pcap
}

teardown() { show_sensor; }

@test "reading captures ahead" {
    gzip -k a.pcap
    fogbell scan a.pcap a.pcap.gz
    fogbell flows - <a.pcap >/dev/null
}

@test "reading tables, training and scoring" {
    "$RELEASE/fogbell" flows a.pcap | awk -F, 'NR == 1 || NR % 8 < 3 { print $0 "," (NR == 1 ? "label" : $12 == "SF" ? "benign" : $12 == "REJ" ? "scan" : "flood") }' >a.csv
    fogbell train a.csv -o m -r 'quantile | vote(boost(3), forest(4), gainratio(4) | c45, bpso(particles=3, rounds=1) | tree(3),
        keep(duration, pkts_toserver, bytes_toclient) | qidi(3, rounds=1) | vote(knn, mlp(8, epochs=1), elm(16), rmml(8, epochs=1)))'
    fogbell eval m a.csv
    fogbell predict m a.csv --probabilities >/dev/null
    fogbell inspect a.csv
    fogbell compare a.csv -r 'tree(3)' --folds 2
}

@test "the sensor's store, outputs and saver, through a reload" {
    "$RELEASE/fogbell" flows a.pcap >flows.csv
    printf '[output a]\nto = file:a.json\n[output b]\nto = file:b.json\nhealth_every = 1s\n' >fogbell.conf
    fogbell watch --follow flows.csv --config fogbell.conf --state state --user "$(id -un)" 2>sensor.log 3>&- &
    SENSOR=$!
    await grep -qs '"kind":"scan"' a.json
    fogbell blocks add 203.0.113.77 --state state
    kill -HUP "$SENSOR"
    await logged reloaded
    stop_sensor
}

@test "the console's requests, link and retraining" {
    "$RELEASE/fogbell" flows a.pcap >flows.csv
    fogbell watch --follow flows.csv --config /dev/null --state state --user "$(id -un)" >/dev/null 2>sensor.log 3>&- &
    SENSOR=$!
    FOGBELL_BUILD=$RELEASE/race node "$ROOT/tests/console/races.js" 3>&-
    stop_sensor
}
