#!/usr/bin/env bats
# Verticals, through scan --config and a running sensor.
load ../support/common

# probes FROM TO PORTS [START]: one second of lines for craft.
probes() {
    seq "$3" | awk -v from="$1" -v to="$2" -v count="$3" -v start="${4:-0}" '{ print start + $1 / count, from, 40000, to, $1, "S", 0 }'
}

# raised CONFIGURATION CAPTURE: one line an incident.
raised() {
    printf '%b\n' "$1" >f.conf
    fogbell scan --json --config f.conf "$2" | jq -r '[.fogbell.kind, .src_ip, .fogbell.vertical // "-"] | join(" ")'
}

@test "an incident is in its attacker's vertical, or else its victim's, and the most specific subnet wins" {
    {
        probes 10.1.0.5 10.2.0.1 100 0
        probes 10.1.7.5 10.2.0.2 100 1
        probes 203.0.113.9 10.2.0.3 100 2
        probes 203.0.113.8 10.3.0.4 100 3
    } | craft >a.pcap
    [[ $(raised '[vertical doors]\nsubnet = 10.1.7.0/24\n[vertical street lights]\nsubnet = 10.1.0.0/16
        [vertical cameras]\nsubnet = fd00::/8, 10.2.0.0/16' a.pcap) == "scan 10.1.0.5 street lights
scan 10.1.7.5 doors
scan 203.0.113.9 cameras
scan 203.0.113.8 -" ]]
    fogbell scan --config f.conf a.pcap | grep -x '    vertical: doors'
}

@test "a VLAN makes a vertical, where no subnet does" {
    { probes 10.1.0.5 10.2.0.1 100; probes 10.1.7.5 10.2.0.2 100 1; } | craft >plain.pcap
    tcprewrite --enet-vlan=add --enet-vlan-tag=20 --enet-vlan-cfi=0 --enet-vlan-pri=0 -i plain.pcap -o a.pcap
    local verticals='[vertical meters]\nvlan = 19, 20\n[vertical doors]\nsubnet = 10.1.7.0/24'
    [[ $(raised "$verticals" a.pcap) == $'scan 10.1.0.5 meters\nscan 10.1.7.5 doors' ]]
    [[ $(raised "$verticals" plain.pcap) == $'scan 10.1.0.5 -\nscan 10.1.7.5 doors' ]]
}

@test "sensitivity changes what is raised, in both directions, and only in its vertical" {
    {
        probes 10.1.0.1 10.9.0.1 8 0
        probes 10.1.0.2 10.9.0.2 50 1
        probes 10.1.0.3 10.9.0.3 500 2
        probes 10.1.0.4 10.9.0.4 2000 3
        probes 10.2.0.1 10.9.0.5 8 6
        probes 10.2.0.2 10.9.0.6 50 7
    } | craft >a.pcap
    sources() { raised "[vertical a]\nsubnet = 10.1.0.0/16\nsensitivity = $1" a.pcap | cut -d' ' -f2 | xargs; }
    [[ $(sources high) == "10.1.0.1 10.1.0.2 10.1.0.3 10.1.0.4 10.2.0.2" ]]
    [[ $(sources normal) == "10.1.0.2 10.1.0.3 10.1.0.4 10.2.0.2" ]]
    [[ $(sources low) == "10.1.0.3 10.1.0.4 10.2.0.2" ]]
    [[ $(sources lowest) == "10.1.0.4 10.2.0.2" ]]
}

@test "a vertical's model judges its traffic, and the sensor's models the rest" {
    { probes 10.1.0.5 10.9.0.1 100; probes 10.2.0.5 10.9.0.2 100 1; } | craft >a.pcap
    { echo proto,label; seq 200 | awk '{ print $1 % 2 ? "TCP,stranger" : "UDP,benign" }'; } >a.csv
    fogbell train a.csv -o own.model
    [[ $(raised '[vertical a]\nsubnet = 10.1.0.0/16\nmodel = own.model' a.pcap) == $'stranger 10.1.0.5 a\nscan 10.2.0.5 -' ]]
}
