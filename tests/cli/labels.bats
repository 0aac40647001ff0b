#!/usr/bin/env bats
# flows --labels, and the way from a capture to a model of one's own.
# shellcheck disable=SC2154  # `run --separate-stderr` sets $stderr.
load ../support/common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    craft >three.pcap <<'PACKETS'
0 10.0.0.5 40000 192.0.2.10 80 S 0
100 10.0.0.5 40001 192.0.2.10 22 S 0
200 10.0.1.6 40002 192.0.2.11 53 udp 30
PACKETS
}

# classes RULES: of the three flows, at 10:00:00, 10:01:40 and 10:03:20 UTC.
classes() {
    printf '%b\n' "$1" >rules
    fogbell flows --labels rules "$BATS_FILE_TMPDIR/three.pcap" 2>log | sed 1d | sort | awk -F, '{ print $NF }' | xargs
}

# refuses RULES MESSAGE
refuses() {
    printf '%b\n' "$1" >rules
    run -1 fogbell flows --labels rules "$BATS_FILE_TMPDIR/three.pcap"
    [[ $output == "fogbell: rules:$2"* ]]
}

@test "rules take addresses, ranges, MACs and any, and the most specific wins" {
    [[ $(classes '10.0.0.5 a') == "a a benign" ]]
    [[ $(classes '10.0.1.6 b\n10.0.0.0/16 a # the rest') == "a a b" ]]
    [[ $(classes 'any 192.0.2.11 a\n* any Normal') == "benign benign a" ]]
    [[ $(classes '02-00-00-00-00-01\t\ta') == "a a a" ]]
    [[ $(classes '192.0.2.10 a') == "benign benign benign" ]]
    [[ $(classes '10.0.0.5 a\n10.0.0.0/8 192.0.0.0/8 b') == "a a b" ]]
    [[ $(classes '10.0.0.5 a\nany 192.0.2.10 b\n10.0.1.6 c\n10.0.1.6 d') == "b b d" ]]
    [[ $(classes '10.0.0.5 unknown') == "benign" ]]
}

@test "times may be open, and in any zone, and an end holds the whole of its last unit" {
    [[ $(classes 'any 2026-03-01 10:01 any a') == "benign a a" ]]
    [[ $(classes 'any - 2026-03-01 10:01 a') == "a a benign" ]]
    [[ $(classes 'any 2026-03-01 2026-03-01 a') == "a a a" ]]
    [[ $(classes 'any 2026-03-01T11:01:40+01:00 1772359300 a') == "benign a benign" ]]
    [[ $(classes 'timezone Asia/Kolkata\nany 01.03.2026 15:31 2026-03-01 5:02 AM America/New_York a') == "benign a benign" ]]
}

@test "a spreadsheet's file has its columns in any order" {
    [[ $(classes '\xef\xbb\xbfOur tests;;\r\nClass;Port;Attacker;Start;Protocol;Notes\r\n"a";22;10.0.0.5;;;"x; y"\r\n;;;;;\r\nb;;;2026-03-01 10:00;UDP;\r') == \
        "benign a b" ]]
    [[ $(classes 'source,class,note\n10.0.0.5,a,nmap; then hydra | tee') == "a a benign" ]]
}

@test "it says which rules matched nothing" {
    classes '10.0.0.5 a\n10.9.9.9 b\n\n10.0.0.5 2025-01-01 2025-01-02 c'
    grep -x 'fogbell: warning: rules: 2 of 3 rules matched nothing: lines 2, 4' log
    grep 'the rows run from 2026-03-01T10:00:00 to 2026-03-01T10:03:20 UTC' log
}

@test "a mistake gets its line" {
    refuses '# note\n10.0.0.300 a' "2: '10.0.0.300' is not an address"
    refuses 'any 01/03/2026 any a' "1: '01/03/2026' is not a time"
    refuses 'any,2026-02-30,any,a' "1: '2026-02-30' is not a time"
    refuses 'any 2026-03-02 2026-03-01 a' '1: the end is before the start'
    refuses 'timezone Mars/Olympus' "1: 'Mars/Olympus' is not a zone"
    refuses '10.0.0.5 10.0.0.6' '1: this rule has no class'
    refuses 'any 02:00:00:00:00:02 a' '1: only the source can be a MAC'
    refuses 'source,class,sport' "1: there is no column 'sport'"
    refuses '# nothing' ' it has no rules'
}

@test "a labelled Zeek log labels a capture, in the layout of IoT-23" {
    local fields='ts\tid.orig_h\tid.orig_p\tid.resp_h\tid.resp_p\tproto\tconn_state\ttunnel_parents   label   detailed-label'
    [[ $(classes "#separator \\\\x09\n#fields\t$fields
1772359200.2\t10.0.0.5\t40000\t192.0.2.10\t80\ttcp\tS0\t-   Malicious   C&C
1772359300.0\t192.0.2.10\t22\t10.0.0.5\t40001\ttcp\tS0\t(empty)   Benign   -
1772350000.0\t10.0.1.6\t40002\t192.0.2.11\t53\tudp\tS0\t-   Malicious   -") == "C&C benign" ]]
    grep '1 of unknown class left out' log
    grep '1 of 3 labelled flows matched nothing, the first on line 5' log
}

@test "the public logs keep their publishers' labels" {
    need_data
    local log=$DATA/flow-logs/stratosphere/008-zeek-mixed.conn.log.labeled.zst
    run -0 --separate-stderr fogbell flows --labels "$log" "$log"
    [[ $stderr == *"1,402 benign, 4,201 External-Attack-to-Device; 60 of unknown class"* ]]
    log=$DATA/flow-logs/iot-23/CTU-IoT-Malware-Capture-8-1.rebuilt.conn.log.labeled.zst
    run -0 --separate-stderr fogbell flows --labels "$log" "$log"
    [[ $stderr == *"2,181 benign, 8,222 C&C"* ]]
}

@test "label, train and scan find the same attacks in another capture, by flows and by activity" {
    "$RELEASE/fogbell-lab" scene demo >a.pcap
    "$RELEASE/fogbell-lab" scene demo --seed 5 >b.pcap
    printf '%s\n' '10.0.0.66 10.0.0.9 2026-03-01 10:00:42 2026-03-01 10:00:44 probe' '203.0.113.9 guessing' \
        'any 10.0.0.5 2026-03-01 10:03:40 2026-03-01 10:03:48 storm' >rules
    for rows in "" --activity; do
        fogbell flows $rows --labels rules a.pcap >a.csv
        "$RELEASE/fogbell" train a.csv -o a.model --json |
            holds '.features | length > 20 and all(test("^(src|dest)_|^(start|end|subject|vlan|community_id)$") | not)'
        [[ $(fogbell scan --json --model a.model b.pcap | jq -r '[.fogbell.kind, .dest_ip] | join(" ")' | sort) == \
            $'guessing 10.0.0.12\nprobe 10.0.0.9\nstorm 10.0.0.5' ]]
    done
}
