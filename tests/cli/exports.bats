#!/usr/bin/env bats
# The sensor on flow exports and followed logs.
load ../support/common
load ../support/network
load ../support/servers
load ../support/switch
load ../support/exports

teardown() {
    show_sensor
    [[ -z ${SENSOR:-} ]] || kill "$SENSOR" 2>/dev/null || true
    remove_hosts
}

# A scan, a flood from many, and a web client that is at work throughout.
make_attacks() {
    {
        seq 300 | awk '{ t = $1 / 100; print t, "203.0.113.9 50000 10.0.0.9", $1, "S 0"; print t + .001, "10.0.0.9", $1, "203.0.113.9 50000 RA 0" }'
        seq 3000 | awk '{ print 60 + $1 / 1000, ($1 * 7 % 120 + 1) "." ($1 * 13 % 251) "." ($1 % 256) ".7", 1024 + $1 * 17, "10.0.0.8 80 S 0" }'
        seq 60 | awk '{ t = $1 * 2; c = "10.0.0.5 " 40000 + $1; s = "10.0.0.8 80"
            print t, c, s, "S 0"; print t + .01, s, c, "SA 0"; print t + .02, c, s, "PA 200"; print t + .03, s, c, "FPA 900"; print t + .04, c, s, "FA 0" }'
    } | sort -n | craft >attacks.pcap
}

assert_both_attacks() {
    [[ $(incidents | sort | paste -sd,) == 'flood many 10.0.0.8,scan 203.0.113.9 10.0.0.9' ]]
}

# Writes kdd.model, for which a host that gets many empty connections is under attack.
train_salma() {
    seq 400 | awk 'BEGIN { print "duration,protocol_type,src_bytes,dst_bytes,count,srv_count,class" }
        $1 % 2 { print "0,tcp," 100 + $1 "," 500 + $1 * 3 "," $1 % 5 + 1 "," $1 % 3 + 1 ",normal"; next }
        { print "0,tcp,0,0," 100 + $1 "," ($1 % 4 ? 1 : 100 + $1) ",dos" }' >kdd.csv
    "$RELEASE/fogbell" train kdd.csv -r salma -o kdd.model >/dev/null
}

@test "a scan and a flood are caught through softflowd, in every format and whatever its clock says" {
    make_attacks
    for options in '-v 5 -a' '-v 9' '-v 9 -A milli' '-v 10' '-v 10 -A nano -b'; do
        echo "$options"
        # shellcheck disable=SC2086 # They are separate words.
        through_softflowd attacks.pcap $options
        assert_both_attacks
        logged ' 0 dropped, 3,360 flows'
    done
}

@test "an incident opens while the collector runs, and the export proves nothing against its source" {
    make_attacks
    start_collector
    export_capture attacks.pcap -v 9
    await alerted '.fogbell.kind == "scan"'
    listed() { fogbell blocks --state state list --json >blocks.json && grep -q 203.0.113.9 blocks.json; }
    await listed
    not grep -q '"drop"' blocks.json
    stop_collector
}

@test "the public datagrams decode" {
    need_data
    start_collector
    for datagram in "$DATA"/formats/netflow-datagrams/*; do
        socat -u "$datagram" "udp:$COLLECTOR,bind=127.0.1.$(basename "$datagram" | cut -d_ -f1,3 | cksum | awk '{ print $1 % 250 + 1 }')"
    done
    stop_collector
    logged 'after 233 records, 0 dropped, [0-9]+ flows'
    start_collector
    for capture in "$DATA"/formats/{sflow/*.pcap,netflow-pcap/{data,ipfix,nfv5,sampl}*}; do
        tshark -r "$capture" -T fields -e udp.payload 2>/dev/null | cut -d, -f1 | tr a-f A-F | while read -r digits; do
            basenc -d --base16 <<<"$digits" | socat -u - "udp:$COLLECTOR"
        done
    done
    stop_collector
    logged 'after 81 records, 0 dropped, [0-9]+ flows'
}

@test "only loopback and named exporters are heard" {
    need_root
    make_attacks
    make_hosts router sensor
    cable router eth0 sensor eth0
    on router ip address add 10.9.0.1/24 dev eth0
    on sensor ip address add 10.9.0.2/24 dev eth0
    for named in 10.9.0.3 10.9.0.0/30; do
        start_sensor sensor --collect 10.9.0.2:2055 --exporter $named
        on router softflowd -d -c none -r attacks.pcap -n 10.9.0.2:2055 -v 9
        [[ $named == */30 ]] || await logged 'ignoring 10.9.0.1, which is not a named exporter'
        stop_sensor
        [[ $named == */30 || ! -s alerts.json ]]
    done
    assert_both_attacks
}

@test "a followed log is read once, across rotation and a restart" {
    make_attacks
    fogbell flows --json attacks.pcap | split -n r/3 - part.
    cp part.aa flows.json
    start_collector --follow flows.json
    mv flows.json old.json
    cat part.ab >>old.json
    cp part.ac flows.json
    await alerted '.fogbell.kind == "scan"'
    stop_collector
    assert_both_attacks
    logged 'after 3,360 records'

    head -n 2 part.aa >>flows.json
    fogbell watch --state state --follow flows.json 2>sensor.log 3>&- &
    SENSOR=$!
    await logged watching
    stop_sensor
    logged 'after 2 records'
}

@test "salma runs on captures, logs and exports, and names what each approximates" {
    make_attacks
    train_salma
    doubts() { grep -o "column '[a-z_]*'" sensor.log | cut -d\' -f2 | sort -u | xargs; }
    fogbell flows attacks.pcap >flows.csv
    for input in attacks.pcap flows.csv; do
        "$RELEASE/fogbell" scan --json --model kdd.model $input >alerts.json 2>sensor.log
        alerted '.fogbell.kind == "dos" and .src_ip == "203.0.113.9"'
        not alerted '.src_ip == "10.0.0.5"'
        [[ $(doubts) == srv_count ]]
    done
    PATH=$RELEASE:$PATH start_collector --model kdd.model
    export_capture attacks.pcap -v 9
    stop_collector
    alerted '.fogbell.kind == "dos" and .src_ip == "203.0.113.9"'
    [[ $(doubts) == 'count dst_bytes duration src_bytes srv_count' ]]
}

@test "Open vSwitch's NetFlow, IPFIX and sFlow each show a real scan, and not a client" {
    need_root
    need_servers
    make_hosts switch attacker client device
    start_switch
    plug attacker 10.0.0.66
    plug client 10.0.0.7
    plug device "$DEVICE"
    serve_web device
    ofctl add-flow priority=0,actions=NORMAL
    local port sensors=()
    for port in 2055 4739 6343; do
        start_on switch fogbell watch --json --state state-$port --collect $port >$port.json 2>>sensor.log
        sensors+=($!)
        await listens switch $port
    done
    vsctl -- --id=@netflow create netflow 'targets="127.0.0.1:2055"' active_timeout=1 \
        -- --id=@ipfix create ipfix 'targets="127.0.0.1:4739"' sampling=1 cache_active_timeout=1 cache_max_flows=4000 \
        -- --id=@sflow create sflow agent=lo 'target="127.0.0.1:6343"' sampling=1 \
        -- set bridge br0 netflow=@netflow ipfix=@ipfix sflow=@sflow -- set open_vswitch . other_config:max-idle=500
    for _ in {1..20}; do fetches client "$DEVICE"; done
    on attacker nmap -n -Pn -sS -p1-400 --max-rate 1000 --host-timeout 10s "$DEVICE" >/dev/null
    for port in 2055 4739 6343; do await test -s $port.json; done
    kill -TERM "${sensors[@]}"
    wait "${sensors[@]}"
    [[ $(grep -c ' 4[0-9][0-9] flows' sensor.log) == 3 ]]
    for port in 2055 4739 6343; do
        cp $port.json alerts.json
        [[ $(incidents) == "scan 10.0.0.66 $DEVICE" ]]
    done
}
