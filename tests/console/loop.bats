#!/usr/bin/env bats
# The analyst's loop, from a live attack to a rollback.  This builds the network, and loop.js plays the analyst.
load ../support/common
load ../support/network

teardown() {
    show_sensor
    remove_hosts
}

@test "in a browser: see an attack, mark it false, retrain, promote and roll back" {
    need_root
    make_gateway_network
    serve_web device
    start_sensor gateway -i lan --block nftables
    LAB=$LAB ATTACKER=$ATTACKER CLIENT=$CLIENT DEVICE=$DEVICE node "$BATS_TEST_DIRNAME/loop.js" 3>&-
    stop_sensor
}
