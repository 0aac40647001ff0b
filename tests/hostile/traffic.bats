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
    for noise in flows subjects incidents domains neighbours devices fragments; do
        echo "$noise"
        hostile $noise 400000 >noise.pcap
        [[ $(found attacks.pcap noise.pcap) == "arp-spoof scan tunnel" ]]
        (($(<kilobytes) <= 64000000 / 1024))
    done
}

@test "a tunnel cannot hide by choosing names that collide" {
    hostile same-names 300 >a.pcap
    [[ $(found a.pcap) == tunnel ]]
}

@test "forged devices do not push out what was learned" {
    awk 'BEGIN { for (s = -9000; s < 0; s += 60) print s, "10.0.0.7", 40000 - s, "192.0.2.10", 5683, "udp", 20 }' | craft >calm.pcap
    fogbell baseline calm.pcap -o baseline
    hostile devices 200000 >noise.pcap
    awk 'BEGIN { for (s = 70; s < 73; s++) print s, "10.0.0.7", 40000 + s, "198.51.100.7", 23, "S", 0 }' | craft >new.pcap
    "$RELEASE/fogbell" scan --json --baseline baseline noise.pcap new.pcap |
        jq -es 'any(.src_ip == "10.0.0.7" and .fogbell.kind == "anomaly")'
}
