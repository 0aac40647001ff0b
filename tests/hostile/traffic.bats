#!/usr/bin/env bats
# Captures that are built against the detector's tables.  tools/hostile.c has the scenes.
load ../support/common

# The incidents of the hosts that the noise leaves alone.
found() {
    command time -f %M -o kilobytes "$RELEASE/fogbell" scan --json "$@" >alerts.json
    grep -E '"attackers":\["(203\.|10\.0\.0\.|02:00:0a:00)' alerts.json | jq -r .fogbell.kind | sort | xargs
}

@test "noise that fills each table hides no attack beside it, nor splits one, in 64 MB" {
    hostile attacks 300 >attacks.pcap
    for noise in flows subjects domains neighbours fragments; do
        echo "$noise"
        hostile $noise 600000 >noise.pcap
        [[ $(found attacks.pcap noise.pcap) == "arp-spoof scan tunnel" ]]
        (($(<kilobytes) <= 64000000 / 1024))
    done
}

@test "a tunnel cannot hide by choosing names that collide" {
    hostile same-names 300 >a.pcap
    [[ $(found a.pcap) == tunnel ]]
}
