#!/usr/bin/env bats
# Flow logs as the input of scan and flows.
load ../support/common

FIELDS='ts uid id.orig_h id.orig_p id.resp_h id.resp_p proto duration orig_bytes resp_bytes conn_state history orig_pkts orig_ip_bytes resp_pkts resp_ip_bytes'

# Takes rows with blanks between the fields.
zeek_log() {
    { echo "#fields $FIELDS"; cat; } | tr ' ' '\t'
}

usual_rows() {
    echo '1772359200.100000 C1 10.0.0.5 40000 192.0.2.10 80 tcp 0.080000 100 0 SF ShADaFf 5 300 4 160'
    echo '1772359201.000000 C2 10.0.0.5 40001 192.0.2.10 23 tcp 0.000000 0 0 S0 S 1 60 0 0'
    echo '1772359202.000000 C3 fd00::5 128 fd00::9 129 icmp 600.500000 560 560 OTH - 10 1040 10 1040'
}

# scan_rows FIRST_PORT LAST_PORT SECONDS_APART
scan_rows() {
    seq "$1" "$2" | awk -v gap="$3" '{ printf "%.6f C 203.0.113.9 40000 192.0.2.10 %d tcp 0.0001 0 0 REJ Sr 1 44 1 40\n", 1772359200 + $1 * gap, $1 }'
}

eve_flow() {
    printf '{"timestamp":"2026-03-01T12:00:00.000000+0000","event_type":"flow","src_ip":"10.0.0.5","src_port":40000,"dest_ip":"192.0.2.10","dest_port":%d,"proto":"UDP","flow":{"pkts_toserver":1,"pkts_toclient":1,"bytes_toserver":70,"bytes_toclient":90,"start":"%s","end":"%s"}}\n' "$1" "$2" "$2"
}

@test "a Zeek log gives one flow for each row" {
    usual_rows | zeek_log | fogbell flows --json - |
        jq -c '[.proto, .dest_port, .flow.start, .flow.age, .flow.pkts_toserver, .fogbell.payload_toserver, .fogbell.conn_state]' >got
    diff got - <<'END'
["TCP",80,"2026-03-01T10:00:00.100000+0000",0,5,100,"SF"]
["TCP",23,"2026-03-01T10:00:01.000000+0000",0,1,0,"S0"]
["IPv6-ICMP",129,"2026-03-01T10:00:02.000000+0000",600,10,560,"OTH"]
END
}

@test "other spellings, another order, unset fields, JSON and compression give the same flows" {
    usual_rows | zeek_log | fogbell flows - >usual
    usual_rows | tac | sed 's/0.000000 0 0 S0/- - - S0/' | zeek_log | sed '1s/id\./id_/g' >odd.log
    fogbell flows odd.log | diff usual -
    sed 's/$/\r/' odd.log | gzip | fogbell flows - | diff usual -
    tail -n +2 odd.log | jq -Rc --arg names "${FIELDS//./_}" '[($names | split(" ")), split("\t")] | transpose |
        map(select(.[1] != "-") | {(.[0]): (.[1] | tonumber? // .)}) | add' | zstd | fogbell flows - | diff usual -
}

@test "what a log cannot show is an empty cell" {
    usual_rows | zeek_log | fogbell flows - |
        awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } NR == 2 { print $at["size_mean_toserver"] "," $at["size_max_toserver"] "," $at["gap_std"] "," $at["requests"] }' >got
    [[ $(<got) == 60,,, ]]
}

@test "EVE flows go by flow.start with its offset, and a bad line is refused by number" {
    { eve_flow 1 2026-03-01T12:00:01.500000+0200; eve_flow 2 2026-03-00T12:00:02.000000+0200; eve_flow 3 2026-03-01T05:00:03.000000-0500; } >eve.json
    run --separate-stderr -0 fogbell flows --json eve.json
    [[ $(jq -r .flow.start <<<"$output" | xargs) == '2026-03-01T10:00:01.500000+0000 2026-03-01T10:00:03.000000+0000' ]]
    # shellcheck disable=SC2154 # bats sets it.
    [[ $stderr == *"eve.json:2: line refused: "*2026-03-00*"1 line refused"* ]]
}

@test "times keep their seconds and zones within one minute, and odd cells are trimmed or refused" {
    local time
    for time in 10:00:01.5Z 10:00:02.25Z 10:00:03+0100 10:00:04.000001 11:00:05Z 10:00:61x 10:00:02.5.3; do
        echo "2026-03-01T$time, 10.0.0.5 ,192.0.2.10,udp,1,7 8"
    done >rows
    printf '2026-03-01T12:00:00,10.0.0.5,192.0.2.10,udp,%s\n' '1,7 4096' '18446744073709551617,' '"2.0",' >>rows
    run --separate-stderr -0 fogbell flows --json <(echo start,src_ip,dest_ip,proto,pkts_toserver,vlan; cat rows)
    [[ $(jq -r '.flow.start[11:26]' <<<"$output" | sort | xargs) == \
        '09:00:03.000000 10:00:01.500000 10:00:02.250000 10:00:04.000001 11:00:05.000000 12:00:00.000000' ]]
    [[ $stderr == *"vlan is '7 4096'"*"4 lines refused"* ]]
}

@test "a log without flows is an error, and a conn.log without rows is not" {
    printf '#separator \\x09\n#fields\tts\tid.orig_h\tid.resp_h\tproto\tquery\n1\t10.0.0.5\t10.0.0.1\tudp\tx\n' >dns.log
    run -1 fogbell scan dns.log
    [[ $output == *"dns.log: has no flows"* ]]
    echo 'soon C 10.0.0.5' | zeek_log >broken.log
    run -1 fogbell scan broken.log
    [[ $output == *"broken.log:2: line refused: it has 3 fields"* ]]
    usual_rows | zeek_log | tr '\n' '\r' >one-line.log
    run -1 fogbell scan one-line.log
    [[ $output == *"carriage return"* ]]
    zeek_log </dev/null >empty.log
    run -0 fogbell scan empty.log
}

@test "JSON may have blanks, escapes and members in any order, and a broken line is refused" {
    local row='"id": {"orig_h": "10.0.0.5", "resp_h": "192.0.2.10"}, "x": [{"proto": "udp"}], "ts": 1.7723592e9, "vlan": [7, 8]'
    printf '%s\n' "{$row, \"proto\": \"\\u0074cp\", \"orig_pkts\": 3, \"service\": null}" \
        "{$row, \"proto\": \"tcp\", \"orig_pkts\": 3" "{$row, \"proto\": \"tcp\" \"orig_pkts\": 3}" "{$row}{$row}" >a.json
    run --separate-stderr -0 fogbell flows --json a.json
    jq -es 'map([.proto, .vlan, .flow.pkts_toserver, .flow.start[:13]]) == [["TCP", [7, 8], 3, "2026-03-01T10"]]' <<<"$output"
    [[ $stderr == *"a.json:2: line refused: its JSON is cut short"*"3 lines refused"* ]]
}

@test "our own CSV and JSON read back as the same flows and incidents" {
    "$RELEASE/fogbell-lab" scene demo >demo.pcap
    fogbell flows demo.pcap >demo.csv
    fogbell flows --json demo.pcap | sort >demo.json
    kinds() { fogbell scan --json "$1" | jq -r '.fogbell | select(.kind == "scan" or .kind == "flood") | [.kind, .victims[0]] | @tsv' | sort; }
    kinds demo.pcap >wanted
    [[ -s wanted ]]
    for log in demo.csv demo.json; do
        fogbell flows --json $log | sort | cmp - demo.json
        kinds $log | diff wanted -
    done
}

@test "logs and captures are one timeline" {
    scan_rows 1 6 0.1 | zeek_log >first.log
    seq 7 12 | awk '{ print $1 / 10, "203.0.113.9 40000 192.0.2.10", $1, "S 0" }' | craft >second.pcap
    scan_rows 13 40 0.1 | zeek_log >third.log
    run --separate-stderr -0 fogbell scan --json third.log second.pcap first.log
    [[ $(jq -c '[.fogbell.kind, .fogbell.flows]' <<<"$output") == '["scan",40]' ]]
    [[ $stderr == *"6 packets, 34 records, 40 flows"* ]]
}

@test "a shuffled log that does not fit in memory is read as if sorted" {
    { scan_rows 1 40000 0.01; scan_rows 1 30000 0.7 | sed 's/ 40000 / 40001 /'; } >rows
    sort -n rows | zeek_log | "$RELEASE/fogbell" flows - >sorted
    shuf rows | zeek_log >shuffled.log
    fogbell flows shuffled.log | cmp sorted -
    [[ $(wc -l <sorted) == 70001 ]]
    run -1 env TMPDIR="$PWD/none" fogbell flows shuffled.log
    [[ $output == *"set TMPDIR"* ]]
}

@test "every row of the public logs is a flow, with its packets" {
    need_data
    for log in "$DATA"/flow-logs/*/* "$DATA"/formats/zeek/{*tsv.log,*.labeled}; do
        wanted=$(zstd -dcf "$log" | awk -F'\t' '!/^#/ && NF > 1 { rows++; packets += $17 + $19 + !($17 + $19) } END { print rows, packets }')
        [[ $("$RELEASE/fogbell" flows "$log" | awk -F, 'NR > 1 { packets += $14 + $15 } END { print NR - 1, packets }') == "$wanted" ]]
    done
    for log in "$DATA"/formats/zeek/{*json.log,*test9*} "$DATA"/formats/suricata/*; do
        [[ $(fogbell flows --json "$log" | wc -l) == "$(zstd -dcf "$log" | grep -c -e '"event_type":"flow"' -e conn_state)" ]]
    done
}

@test "the honeypots' logs are quiet, and a bot's flood is found" {
    need_data
    for log in "$DATA"/flow-logs/iot-23/*Honeypot*; do
        run -0 --separate-stderr fogbell scan --json "$log"
        [[ -z $output ]]
    done
    [[ $(fogbell scan --json "$DATA"/flow-logs/iot-23/*44-1* | jq -r '.fogbell.kind + " " + .src_ip') == 'flood 192.168.1.199' ]]
}
