#!/usr/bin/env bats
# fogbell scan, on captures that the tests make.
# shellcheck disable=SC2154  # `run --separate-stderr` sets $stderr.
load ../support/common

X=203.0.113.9

setup_file() {
    fogbell-lab scene demo >"$BATS_FILE_TMPDIR/demo.pcap"
}

# One line an incident: kind, attackers, victims.
incidents() {
    fogbell scan --json "$@" >alerts.json 2>totals || return
    jq -r '.fogbell | [.kind, if .attacker_count > 5 then "many" else .attackers[] end, .victims[]] | join(" ")' alerts.json
}

# port_scan COUNT SECONDS [FLAGS OF THE REPLY]
port_scan() {
    awk -v x=$X -v count="$1" -v seconds="$2" -v reply="${3:-}" 'BEGIN {
        for (port = 1; port <= count; port++) {
            print port * seconds / count, x, 40000, "10.0.0.9", port, "S", 0
            if (reply) print port * seconds / count + 0.001, "10.0.0.9", port, x, 40000, reply, 0
        } }'
}

@test "the demo has a scan, password guessing and a flood" {
    [[ $(incidents "$BATS_FILE_TMPDIR/demo.pcap") == "scan 10.0.0.66 10.0.0.9
brute-force $X 10.0.0.12
flood many 10.0.0.5" ]]
    run -0 fogbell scan "$BATS_FILE_TMPDIR/demo.pcap"
    [[ ${lines[0]} == "START (UTC)"*CONFIDENCE ]]
    [[ ${lines[1]} =~ ^2026-03-01\ 10:00:4.*scan\ +10.0.0.66\ +10.0.0.9\  ]]
    [[ ${lines[-1]} == "3 incidents in "*" packets, "*" flows" ]]
}

@test "one SYN to each of 1,000 ports is one alert, which does not blame the victim for its replies" {
    port_scan 1000 9 RA | craft >a.pcap
    run -0 --separate-stderr fogbell scan --json a.pcap
    [[ $stderr == "1 incident in 2,000 packets, 1,000 flows" ]]
    jq -es --arg host "$(uname -n)" --arg x $X '(.[0].fogbell.id | test("^[0-9a-f]{32}$")) and
        map(del(.fogbell | .id, .device, .evidence, .samples, .filter) | .fogbell.reasons |= .[:2]) == [{
        timestamp: "2026-03-01T10:00:00.009000+0000", event_type: "alert", host: $host, src_ip: $x, dest_ip: "10.0.0.9",
        proto: "TCP", alert: {action: "allowed", gid: 1, signature_id: 9000001, rev: 1, signature: "fogbell: scan",
                              category: "Detection of a Network Scan", severity: 2},
        fogbell: {state: "closed", kind: "scan", attackers: [$x], attacker_count: 1, victims: ["10.0.0.9"], victim_count: 1,
                  first: "2026-03-01T10:00:00.009000+0000", last: "2026-03-01T10:00:09.001000+0000",
                  flows: 1000, packets: 2000, bytes: 120000, confidence: 0.99,
                  reasons: ["tried 1,000 ports on one host in 9 s", "1,000 of 1,000 attempts were refused"]}}]' <<<"$output"
}

@test "a scan is one incident, counted whole, at any speed" {
    for seconds in 0.01 10 100 10000; do
        [[ $(port_scan 1000 $seconds | craft | incidents -) == "scan $X 10.0.0.9" ]]
        holds '.fogbell.flows == 1000' alerts.json
    done
}

@test "a slow scan is found beside a million forged SYNs, in 64 MB" {
    { port_scan 100 100; awk 'BEGIN { for (i = 0; i < 1e6; i++)
        printf "%.4f 11.%d.%d.%d 40000 192.0.2.10 80 S 0\n", i / 1e4, i % 251, i / 251 % 256, i / 64256 }'; } |
        LC_ALL=C sort -n | craft >a.pcap
    [[ $(incidents a.pcap | sort) == "flood many 192.0.2.10
scan $X 10.0.0.9" ]]
    grep -q "^2 incidents in 1,000,100 packets, 1,000,100 flows" totals
    command time -f %M -o kilobytes "$RELEASE/fogbell" scan a.pcap
    (($(<kilobytes) <= 64000000 / 1024))
}

@test "ordinary traffic raises nothing, nor does its mirrored copy" {
    fogbell-lab scene browsing --seed 7 >a.pcap
    editcap -t 0.00002 a.pcap b.pcap
    run -0 fogbell scan a.pcap
    [[ $output == "No incidents in "* ]]
    run -0 fogbell scan a.pcap b.pcap
    [[ $output == "No incidents in "* ]]
}

@test "threads, compression, a pipe and rotated files change nothing" {
    cp "$BATS_FILE_TMPDIR/demo.pcap" .
    fogbell scan --json --threads 2 demo.pcap >expected
    [[ -s expected ]]
    zstd <demo.pcap | fogbell scan --json --threads 1 - | cmp - expected
    zstd -k demo.pcap
    for threads in 1 2 3; do # Each shares the work out in another way.
        fogbell scan --json --threads $threads demo.pcap | cmp - expected
        fogbell scan --json --threads $threads demo.pcap.zst | cmp - expected
        fogbell flows --threads $threads demo.pcap >flows.$threads
        cmp flows.1 flows.$threads
    done
    editcap -c 5000 demo.pcap part.pcap
    fogbell scan --json part_*.pcap | cmp - expected
}

@test "the same attacks are found in 16 MB, and less is refused" {
    attacks() { fogbell scan --json "$@" "$BATS_FILE_TMPDIR/demo.pcap" | jq -c '.fogbell | [.kind, .victims[0]]' | sort; }
    [[ $(attacks) && $(attacks --memory 16) == "$(attacks)" ]]
    command time -f %M -o peak "$RELEASE/fogbell" scan --memory 16 "$BATS_FILE_TMPDIR/demo.pcap"
    (($(<peak) <= 16 * 1024))
    run -2 fogbell scan --memory 15 "$BATS_FILE_TMPDIR/demo.pcap"
    [[ $output == *--memory*16* ]]
}

@test "a file that is no capture is an error, and never an empty success" {
    echo "some text" >notes.txt
    run -1 --separate-stderr fogbell scan notes.txt
    [[ -z $output && $stderr == "fogbell: notes.txt: "* ]]
    run -2 fogbell scan
}

@test "a model trained on flow rows raises its own classes" {
    cp "$BATS_FILE_TMPDIR/demo.pcap" .
    fogbell flows demo.pcap | awk -F, -v x=$X '{ print $0 "," (NR == 1 ? "label" : $3 == x ? "intruder" : "benign") }' >a.csv
    fogbell train a.csv -o a.model
    [[ $(incidents --model a.model demo.pcap) == "intruder $X 10.0.0.12" ]]
}

@test "a model trained on activity rows raises its own classes" {
    for count in $(seq 100 10 500); do
        port_scan "$count" 5 | craft | fogbell flows --activity -
    done | awk -F, '$1 == "scope" { if (NR == 1) print $0 ",label"; next } { print $0 "," ($1 == "ports" ? "probe" : "benign") }' >a.csv
    fogbell train a.csv -o a.model
    [[ $(port_scan 333 5 | craft | incidents --model a.model -) == "probe $X 10.0.0.9" ]]
}

@test "a model that reads what traffic cannot supply is refused" {
    { echo "Init_Win_bytes_forward,duration,Label"; seq 100 | awk '{ print $1 "," $1 % 7 "," ($1 > 50 ? "DDoS" : "BENIGN") }'; } >a.csv
    fogbell train a.csv -o a.model
    run -1 --separate-stderr fogbell scan --model a.model "$BATS_FILE_TMPDIR/demo.pcap"
    [[ $stderr == "fogbell: a.model: this model reads columns that traffic cannot supply: 'Init_Win_bytes_forward'; "*--live* ]]
}

@test "the built-in models are right on most scenes that they were not trained on" {
    "$RELEASE/fogbell-lab" check --seed 99 >trials.tsv
    awk -F'\t' '{ n[$4]++ } END { exit !(n["caught"] > 10 * (n["missed"] + n["misnamed"]) && n["quiet"] > 15 * n["false"]) }' trials.tsv
}

@test "the public captures of each kind that the models were trained on are caught" {
    need_data
    cd "$DATA/traffic/attack"
    for expected in arp-spoof:arp-spoof/pcaphunt_na-arpSpoofing brute-force:brute-force/zeek-ftp_bruteforce \
        tunnel:other/ndpi_icmp-tunnel flood:flood/stopddos_amp.UDP.isakmp scan:scan/pcaphunt_hs-arpScan; do
        [[ $(fogbell scan --json "${expected#*:}.pcap.zst" | jq -r .fogbell.kind) == "${expected%%:*}" ]]
    done
}

@test "inspect describes a capture" {
    port_scan 100 5 RA | craft | gzip >a.pcap.gz
    fogbell inspect --json a.pcap.gz | holds '.packets == 200 and .flows == 100 and ([.services[].packets] | add) == 200'
    run -0 fogbell inspect a.pcap.gz
    [[ ${lines[0]} == "A capture of 200 packets, 100 flows." ]]
}
