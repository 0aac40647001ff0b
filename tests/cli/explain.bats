#!/usr/bin/env bats
# Reasons, evidence, filters, the report of a scan, and drift.
# shellcheck disable=SC2016,SC2154  # The dollars are jq's, and `run --separate-stderr` sets $stderr.
load ../support/common
load ../support/network

teardown() {
    [[ -z ${SENSOR:-} ]] || kill "$SENSOR" 2>/dev/null || true
}

# Prints the scan's alerts without those of the device rules, which no model decides.
alerts() { fogbell scan --json "$@" | jq -c 'select(.fogbell.kind | IN("beacon", "anomaly") | not)'; }

# selects CAPTURE KIND PART: its first incident is of that kind, and has a filter with that part.  The filter selects as
# many packets as the incident has, or a few more, and among them the first packet of each sample flow.
selects() {
    alerts "$1" | jq -s '.[0].fogbell' >incident.json
    tshark -n -r "$1" -Y "$(jq -r .filter incident.json)" -T fields -e frame.time_epoch >selected
    holds --arg kind "$2" --arg part "$3" --slurpfile times selected '
        def epoch: (.[:19] + "Z" | fromdate) + (.[19:26] | tonumber);
        .kind == $kind and (.filter | contains($part)) and ($times | length) >= .packets and ($times | length) <= 1.1 * .packets + 10
        and all(.samples[]?.start | epoch; . as $start | any($times[]; . - $start | fabs < 1e-5))' incident.json ||
        { cat incident.json; wc -l selected; return 1; }
}

# Its samples are flows that 'flows' prints too.
has_real_samples() {
    jq -c '.samples[] | [.src_ip, .src_port, .dest_ip, .dest_port, .proto, .start]' incident.json | sort >samples
    "$RELEASE/fogbell" flows --json "$1" | jq -c '[.src_ip, .src_port, .dest_ip, .dest_port, .proto, .flow.start]' | sort >all
    [[ -s samples && -z $(comm -23 samples all) ]]
}

# port_scan COUNT: in one second.
port_scan() {
    seq "$1" | awk -v n="$1" '{ print $1 / n, "203.0.113.9 50000 10.0.0.9", $1, "S 0"; print $1 / n + .0001, "10.0.0.9", $1, "203.0.113.9 50000 RA 0" }'
}

# table FIRST COUNT [SCALE]: "flood" where 'rate' is high, and "=probe" for the tool '+x'.
table() {
    awk -v first="$1" -v count="$2" -v scale="${3:-1}" 'BEGIN {
        srand(first); print "@noise,rate,tool,label"
        for (i = 0; i < count; i++) {
            rate = int(1000 * rand()); tool = rand() < .2 ? "+x" : "plain"
            print int(100 * rand()) * scale "," rate "," tool "," (rate > 800 ? "flood" : tool == "+x" ? "=probe" : "benign")
        } }'
}

@test "the filter selects the incident's packets, and its samples are real, for each kind that a model decides" {
    while read -r scene seed kind part; do
        "$RELEASE/fogbell-lab" scene "$scene" --seed "$seed" >a.pcap
        selects a.pcap "$kind" "$part"
        has_real_samples a.pcap
    done <<'END'
port-scan 1 scan && tcp &&
subnet-sweep 1 scan tcp.port == 1883
reflected-flood 3 flood udp.port == 4444
udp-flood 5 flood ipv6.addr
slow-dos 1 slow-dos tcp.port == 80
ssh-guessing 2 brute-force tcp.port == 2222
dns-tunnel 2 tunnel dns.qry.name
icmp-tunnel 4 tunnel icmp
END
}

@test "the filter selects the packets of ARP spoofing and of an ARP sweep" {
    need_data
    zstdcat "$DATA/traffic/attack/arp-spoof/pcaphunt_na-arpSpoofing.pcap.zst" >a.pcap
    selects a.pcap arp-spoof arp.src.hw_mac
    holds 'has("evidence") | not' incident.json
    zstdcat "$DATA/traffic/attack/scan/pcaphunt_hs-arpScan.pcap.zst" >a.pcap
    selects a.pcap scan arp.src.proto_ipv4
}

@test "the filter leaves out the same addresses in another VLAN, and the samples a victim's ordinary clients" {
    {
        seq 400 | awk '{ print $1 / 400, "11." $1 % 200 "." $1 % 251 ".7", 1024 + $1 * 17, "10.0.0.8 80 S 0" }'
        printf '%s\n' "2 10.0.0.5 40000 10.0.0.8 80 S 0" "2.01 10.0.0.8 80 10.0.0.5 40000 SA 0 0 1"
        seq 10 | awk '{ t = 2.1 + $1 / 200; print t, "10.0.0.5 40000 10.0.0.8 80 A 0 1", $1 * 900 - 899; print t + .001, "10.0.0.8 80 10.0.0.5 40000 PA 900", $1 * 900 - 899, 1 }'
    } | craft >10.pcap
    seq 200 | awk '{ print $1 / 200, "10.0.0.6 40000 10.0.0.8 80 PA 900", $1 * 900, 1 }' | craft >20.pcap
    for tag in 10 20; do
        tcprewrite --enet-vlan=add --enet-vlan-tag=$tag --enet-vlan-cfi=0 --enet-vlan-pri=0 -i $tag.pcap -o tagged-$tag.pcap
    done
    mergecap -w a.pcap tagged-*.pcap
    selects a.pcap flood 'vlan.id == 10'
    holds '.attacker_count > 100 and (.samples | length > 0 and all(.src_ip | startswith("11.")))' incident.json
}

@test "an attack that is over before its verdict has samples, and its evidence is a row that the model flags" {
    { port_scan 40; echo "600 10.0.0.5 1 10.0.0.6 7 udp 9"; } | craft >a.pcap
    alerts a.pcap | jq .fogbell >incident.json
    has_real_samples a.pcap
    holds '.evidence as $it | $it.rows == "ports" and $it.features.probes == 40 and ($it.drivers | length) > 0 and
        all($it.drivers[]; .value == $it.features[.feature] and .value != .usual and .contribution > 0) and
        (.reasons[2:] | length == ($it.drivers | length) and all(contains(" (usually ")))' incident.json
    jq -r '.evidence.features | keys_unsorted, map(.) | @csv' incident.json | fogbell predict "$ROOT/models/ports.model" - --explain --json |
        holds --slurpfile incident incident.json '.class == "scan" and .drivers == $incident[0].evidence.drivers'
    [[ $(fogbell scan a.pcap) == *"    $(jq -r '.reasons[-1]' incident.json)"* ]]
}

@test "a slow denial of service is told by the most connections that it held" {
    awk 'function packet(time, from, flags, size, sequence) {
             print time, (from ? "10.0.0.8 80 203.0.113.9 " port : "203.0.113.9 " port " 10.0.0.8 80"), flags, size, sequence, flags != "S" }
         BEGIN { for (port = 40001; port <= 40200; port++) {
             t = (port - 40000) / 100; packet(t, 0, "S", 0, 0); packet(t + .001, 1, "SA", 0, 0); packet(t + .002, 0, "A", 0, 1)
             for (k = 0; k < (port > 40120 ? 24 : 4); k++) packet(t + .003 + 10 * k, 0, "PA", 10, 1 + 10 * k)
             packet(t + 10 * k, 0, "R", 0, 1 + 10 * k) } }' | sort -n | craft | alerts - >alert.json
    holds '.fogbell | .kind == "slow-dos" and (.reasons[0] | startswith("held 200 connections"))' alert.json
}

@test "a model of flow rows that is no tree gives reasons too" {
    { port_scan 100; seq 100 | awk '{ print $1, "10.0.0.5", 30000 + $1, "10.0.0.6 53 udp 40"; print $1 + .1, "10.0.0.6 53 10.0.0.5", 30000 + $1, "udp 90" }'; } |
        sort -n | craft >a.pcap
    fogbell flows a.pcap | awk -F, '{ print $0 "," (NR == 1 ? "label" : $3 == "10.0.0.5" ? "benign" : "probe") }' >a.csv
    fogbell train a.csv -o m -r 'keep(rst_toclient, bytes_toclient) | knn'
    alerts -m m a.pcap | holds '.fogbell | .evidence.rows == "flows" and (.samples | length) == 4 and
        any(.reasons[]; . == "traffic from the server: 60 B (usually 132 B)")'
}

@test "predict --explain names the column that makes the class, safely, and the same on any threads" {
    table 1 600 >train.csv
    table 2 300 >test.csv
    for recipe in 'boost(rounds=20)' 'zscore | vote(tree, logistic)'; do
        fogbell train train.csv -o m -r "$recipe"
        fogbell predict m test.csv --explain --threads 2 >told.csv
        fogbell predict m test.csv --explain --threads 1 | cmp - told.csv
        fogbell predict m test.csv | cmp - <(cut -d, -f1 told.csv)
        [[ $(head -1 told.csv) == class,reason_1,feature_1,value_1,usual_1,contribution_1,reason_2,* ]]
        awk -F, 'NF != 16 { exit 1 }' told.csv
        run -1 grep -E '(^|,)"?[=+@]' told.csv
        grep -q "^'=probe,tool: +x (usually plain),tool,'+x,plain," told.csv
        fogbell predict m test.csv --explain --probabilities --json | jq -es 'map(select(.class == "flood")) |
            length > 30 and all(.probabilities.flood > .3 and .drivers[0].feature == "rate" and .drivers[0].usual < 500)'
    done
}

@test "eval is quiet on more of the same, and names a column that was scaled" {
    table 1 600 >train.csv
    fogbell train train.csv -o m -r tree
    table 2 600 | fogbell eval m - --json | holds '.drift == {state: "steady", columns: []}'
    table 2 600 3 >scaled.csv
    run -0 fogbell eval m scaled.csv
    [[ ${lines[-1]} == "Drift: the rows have left the training distribution, in '@noise' (0."??")." ]]
}

@test "NSL-KDD's test set has drifted from its training set, and a held-out part has not" {
    need_data
    zstdcat -f "$DATA"/tables/nsl-kdd/KDDTrain+.txt* | awk '{ print >(NR % 5 ? "train.txt" : "held.txt") }'
    "$RELEASE/fogbell" train train.txt -o m -r 'tree(3)'
    "$RELEASE/fogbell" eval m held.txt --json | holds '.drift.state == "steady"'
    "$RELEASE/fogbell" eval m "$DATA"/tables/nsl-kdd/KDDTest+.txt* --json | holds 'any(.drift.columns[]; .name == "service")'
}

@test "watch warns of drift once, and tells of it in its health" {
    # They share a port, so that each ends the one before and is scored at once.
    requests() {
        seq 300 | awk -v size="$1" '{ client = "10.0.0.5 30000"
            print $1 / 100, client, "10.0.0.6 80 S", size + $1 % 7, $1 * 9999; print $1 / 100 + .001, "10.0.0.6 80", client, "RA 0" }' | craft
    }
    requests 40 | fogbell flows - | awk '{ print $0 "," (NR == 1 ? "label" : NR % 20 ? "benign" : "odd") }' >a.csv
    fogbell train a.csv -o m -r 'keep(payload_toserver, proto) | tree(1)'
    requests 900 | fogbell flows --json - >flows.json
    printf '[output log]\nto = file:%s/out.json\nhealth_every = 1s\n' "$PWD" >conf
    fogbell watch --config conf --user "$(id -un)" --state state --follow flows.json -m m 2>sensor.log 3>&- &
    SENSOR=$!
    told_twice() { jq -es 'map(.fogbell.metrics | select(.model_drifted.flows == 1 and .drift_distance["flows/payload_toserver"] == 1)) | length > 1' out.json &>/dev/null; }
    await told_twice
    stop_sensor
    [[ $(grep -c "warning: drift: .* 'flows' .* in 'payload_toserver' (1.00);" sensor.log) == 1 ]]
}

@test "the report draws each incident with its evidence, and names stay text" {
    local name='<img src=x>.pcap' browser=(chromium --headless --disable-gpu --disable-background-networking --user-data-dir=profile)
    ((EUID != 0)) || browser+=(--no-sandbox)
    port_scan 100 | craft >"$name"
    run -0 fogbell scan "$name" --report a.html
    [[ ${lines[-1]} == "1 incident in 200 packets, 100 flows" ]]
    "${browser[@]}" --virtual-time-budget=2000 --dump-dom "file://$PWD/a.html" | sed -n '/class="brand"/,$p' >page
    for part in '1 incident in &lt;img src=x&gt;.pcap' 'class="bar"' '<title>scan: 1 incident' '203.0.113.9 → 10.0.0.9' \
        '100 of 100 attempts were refused' '(usually ' '203.0.113.9:50000' 'ip.addr == 203.0.113.9 &amp;&amp; ip.addr == 10.0.0.9'; do
        grep -qF -- "$part" page
    done
    run -1 grep '<img' a.html page

    run -1 --separate-stderr fogbell scan "$name" --report "$name"
    [[ $stderr == *"this is an input or another output, so it will not be overwritten" ]]
    run -1 --separate-stderr fogbell scan "$name" --report nowhere/a.html
    [[ -z $output ]]
}
