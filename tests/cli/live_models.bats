#!/usr/bin/env bats
# train --live, and the meaning that each dataset's columns have in traffic.
# shellcheck disable=SC2016  # The dollars are jq's.
load ../support/common

# Three like connections: 5 packets and 100 bytes of data from the client and 4 packets back, 10 ms apart.
setup_file() {
    set -o pipefail
    local port
    for port in 40000 40001 40002; do
        awk -v at=$((port % 10 * 10)) -v port=$port 'function send(flags, size, from_client) {
            print at + (n++) / 100, from_client ? "10.0.0.5 " port " 192.0.2.10 80" : "192.0.2.10 80 10.0.0.5 " port,
                flags, size, sent[from_client] + 0, sent[!from_client] + 0
            sent[from_client] += size + (flags ~ /[SF]/) }
            BEGIN { send("S", 0, 1); send("SA", 0, 0); send("A", 0, 1); send("PA", 100, 1); send("A", 0, 0)
                    send("FA", 0, 1); send("A", 0, 0); send("FA", 0, 0); send("A", 0, 1) }'
    done | craft >"$BATS_FILE_TMPDIR/a.pcap"
}

# sees HEADER EXPECTED: trains on a table with those columns, in which a small first one means an attack, and checks the
# row that the model is given for the connections.
sees() {
    awk -v header="$1" 'BEGIN { n = split(header, names, ","); print header ",unheard_of,label"
        for (row = 0; row < 200; row++) { line = row % 2 ? 0 : 1e9
            for (i = 2; i <= n; i++) line = line "," (names[i] ~ /^(proto|protocol_type|service|state|flag|conn_state)$/ ? "x" : 1)
            print line "," row % 2 "," (row % 2 ? "attack" : "benign") } }' >a.csv
    fogbell train --live --target label a.csv -o a.model 2>log
    grep -x 'fogbell: --live drops the others (1): unheard_of' log
    fogbell scan --json --model a.model "$BATS_FILE_TMPDIR/a.pcap" >alert.json
    holds -c --argjson expected "$2" '.fogbell.evidence.features as $row | $expected | to_entries |
        map(select($row[.key] != .value and ((.value | type) != "number" or ($row[.key] - .value | fabs) > .value / 1e4 + .01)) |
            {(.key): $row[.key]}) | if . == [] then true else error end' alert.json
}

@test "KDD counts data and whole seconds" {
    sees duration,protocol_type,service,flag,src_bytes,dst_bytes,land,count \
        '{"duration":0,"protocol_type":"TCP","service":"http","flag":"SF","src_bytes":100,"dst_bytes":0,"land":0,"count":1}'
}

@test "UNSW-NB15 counts IP bytes, BoT-IoT frames, and both count gaps for rates" {
    # The server's side, since padding can be told from IP bytes only where all of a side's frames are short.
    sees dur,proto,state,spkts,sbytes,sload,smean,rate \
        '{"dur":0.08,"state":"FIN","spkts":5,"dbytes":160,"dload":12000,"dmean":40,"rate":100}'
    sees dur,proto,state,spkts,sbytes,pkts,bytes,srate '{"sbytes":394,"pkts":9,"bytes":634,"srate":50,"dport":80}'
}

@test "CICIDS2017 and InSDN count microseconds, and data with its padding" {
    sees 'Flow Duration, Total Fwd Packets,Total Length of Bwd Packets,Flow IAT Max,Flow Packets/s' \
        '{"Flow Duration":80000,"Total Fwd Packets":5,"Total Length of Bwd Packets":24,"Flow IAT Max":10000,"Flow Packets/s":112.5}'
    sees 'Flow Duration,Protocol,Tot Fwd Pkts,Tot Bwd Pkts,Fwd Pkts/s' '{"Protocol":6,"Tot Bwd Pkts":4,"Fwd Pkts/s":62.5}'
}

@test "ToN-IoT has Zeek's fields, and the NetFlow editions nProbe's" {
    sees duration,proto,conn_state,src_bytes,src_pkts,dst_ip_bytes \
        '{"duration":0.08,"conn_state":"SF","service":"http","src_bytes":100,"dst_ip_bytes":160}'
    sees IN_BYTES,PROTOCOL,OUT_PKTS,TCP_FLAGS,SHORTEST_FLOW_PKT \
        '{"OUT_BYTES":160,"OUT_PKTS":4,"TCP_FLAGS":27,"SERVER_TCP_FLAGS":19,"SHORTEST_FLOW_PKT":40}'
}

@test "one or two small flows are no incident" {
    sees duration,proto,conn_state,src_bytes,src_pkts '{}'
    editcap -r "$BATS_FILE_TMPDIR/a.pcap" two.pcap 1-18
    run -0 fogbell scan --model a.model two.pcap
    [[ $output == *"No incidents"* ]]
}

@test "a table that is no known dataset is refused" {
    printf 'height,duration,label\n1,2,benign\n3,4,attack\n' >a.csv
    run -1 fogbell train --live a.csv -o a.model
    [[ $output == *"a.csv: --live does not know this table's columns"* ]]
}

@test "a model of a public table runs on traffic with --live, and is refused without" {
    need_data
    for table in nsl-kdd/KDDTest+.txt unsw-nb15/raw-49-columns-head.csv cicids2017/thursday-web-attacks.csv; do
        "$RELEASE/fogbell" train -r tree "$DATA/tables/$table.zst" -o a.model
        run -1 fogbell scan --model a.model "$BATS_FILE_TMPDIR/a.pcap"
        [[ $output == *"cannot supply: '"*--live* ]]
        "$RELEASE/fogbell" train -r tree --live "$DATA/tables/$table.zst" -o a.model
        fogbell scan --model a.model "$BATS_FILE_TMPDIR/a.pcap"
    done
}
