#!/usr/bin/env bats
# `baseline`, and `scan` and `watch` with one.
load ../support/common
load ../support/exports

city() { "$RELEASE/fogbell-lab" city --devices 12 --seed 3 "$@"; }

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    city --days 1.5 >first.pcap
    city --first-day 1.5 --days 0.5 >second.pcap
    fogbell baseline first.pcap -o city.baseline --json >devices.json
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$BATS_FILE_TMPDIR"/* .
    read -r DEVICE MAC < <(jq -r 'first(.devices[] | select(.name and .state == "learned" and .role == "client")) |
        "\(.address) \(.mac)"' devices.json)
}

intrusion() { "$RELEASE/fogbell-lab" intrusion "$1" --device "$DEVICE" --mac "$MAC" --start 2026-03-03T00:00:00 --seed 4; }

@test "the same traffic later raises nothing, and each intrusion in it one incident that names the device" {
    run -0 --separate-stderr fogbell scan --json --baseline city.baseline second.pcap
    [[ -z $output ]]
    for case in beacon:beacon:9000007 upload:anomaly:9000008 lateral:anomaly:9000008; do
        intrusion "${case%%:*}" >intrusion.pcap
        fogbell scan --json --baseline city.baseline second.pcap intrusion.pcap >alerts.json
        [[ $(jq -r '"\(.fogbell.kind):\(.alert.signature_id) \(.src_ip) \(.fogbell.device.mac)"' alerts.json) == "${case#*:} $DEVICE $MAC" ]]
    done
}

@test "an anomaly's filter finds its packets, and --anonymize hides both parties" {
    intrusion lateral >intrusion.pcap
    filter=$(fogbell scan --json --baseline city.baseline second.pcap intrusion.pcap | jq -r .fogbell.filter)
    [[ $filter == *"$DEVICE"* ]]
    [[ $(tshark -r intrusion.pcap -Y "$filter" | wc -l) == "$(capinfos -TrMc intrusion.pcap | cut -f2)" ]]
    run -0 fogbell scan --json --anonymize --baseline city.baseline second.pcap intrusion.pcap
    [[ $output == *anomaly* && $output != *"$DEVICE"* && $output != *"$MAC"* && $output != *unit-* && $output != *10.0.1.* ]]
}

@test "inspect tells what is normal for each device" {
    run -0 fogbell inspect city.baseline
    [[ $output == *"$DEVICE normally"*"UDP port 123 (ntp)"* ]]
    [[ $(fogbell inspect --json city.baseline | jq -c .devices) == "$(jq -c .devices devices.json)" ]]
}

@test "a device that was hardly seen is still learning, and is not judged" {
    city --days 0.005 >short.pcap
    run -0 fogbell baseline short.pcap -o short.baseline
    [[ $output == *"less than a day"* && $output == *": 0 learned, "*" still learning"* ]]
    intrusion lateral >intrusion.pcap
    run -0 fogbell scan --baseline short.baseline intrusion.pcap
    [[ $output == *"still learning"*"neither normal nor anomalous"*"No incidents"* ]]
    run -0 fogbell scan --baseline short.baseline --anonymize intrusion.pcap
    [[ $output == *"still learning"* && $output != *"$DEVICE"* ]]
}

@test "adding traffic to a baseline makes it normal" {
    intrusion lateral >intrusion.pcap
    fogbell baseline --baseline city.baseline intrusion.pcap -o more.baseline
    run -0 fogbell scan --baseline more.baseline second.pcap intrusion.pcap
    [[ $output == *"No incidents"* ]]
    [[ $(fogbell inspect --json more.baseline | jq -r --arg mac "$MAC" '.devices[] | select(.mac == $mac).state') == learned ]]
}

@test "a flow log makes a baseline too, and the thread count changes nothing" {
    fogbell flows --json first.pcap >first.json
    fogbell baseline first.json -o log.baseline --threads 1
    fogbell baseline first.json -o again.baseline --threads 2
    cmp log.baseline again.baseline
    intrusion lateral >intrusion.pcap
    fogbell flows --json second.pcap intrusion.pcap >second.json
    [[ $(fogbell scan --json --baseline log.baseline second.json | jq -r '"\(.fogbell.kind) \(.src_ip)"') == "anomaly $DEVICE" ]]
}

@test "devices with public addresses need --home-net" {
    echo "0 198.51.100.7 40000 203.0.113.9 80 S 0" | craft >public.pcap
    run -1 fogbell baseline public.pcap -o b
    [[ $output == *"no local device"*"--home-net"* && ! -e b ]]
    run -0 fogbell baseline public.pcap -o b --home-net 198.51.100.0/24
    [[ $output == *198.51.100.7* ]]
}

@test "what is not a whole baseline is refused, and a failure leaves the old one" {
    run -2 fogbell baseline first.pcap
    head -c 900 city.baseline >cut.baseline
    run -1 fogbell scan --baseline cut.baseline second.pcap
    [[ $output == "fogbell: cut.baseline: the baseline is damaged or cut short"* ]]
    run -1 fogbell scan --baseline second.pcap second.pcap
    [[ $output == *"not a fogbell baseline" ]]
    cp city.baseline kept.baseline
    run -1 fogbell baseline devices.json -o kept.baseline
    cmp city.baseline kept.baseline
}

@test "watch goes on from the baseline in its state folder, and sets aside one that it cannot read" {
    watch_once() {
        fogbell watch --state state --collect "$COLLECTOR" 2>sensor.log 3>&- &
        await collector_shows 1
        await grep -q watching sensor.log
        kill -TERM $!
        wait $!
    }
    mkdir state
    cp city.baseline state/baseline
    watch_once
    [[ $(fogbell inspect --json state/baseline | jq -c .devices) == "$(jq -c .devices devices.json)" ]]
    [[ $(jq -c .devices state/devices.json) == "$(jq -c .devices devices.json)" ]]

    echo rubbish >state/baseline
    watch_once
    grep -q "not a fogbell baseline; learning anew" sensor.log
    [[ $(cat state/baseline.unread.*) == rubbish ]]
}

@test "no benign public log raises an incident, and infected devices that call home are named" {
    need_data
    for log in "$DATA"/flow-logs/iot-23/CTU-Honeypot-*; do
        run -0 --separate-stderr fogbell scan --json "$log"
        [[ -z $output ]]
    done
    [[ $(fogbell scan --json "$DATA"/flow-logs/iot-23/*-8-1.* | jq -r '"\(.fogbell.kind) \(.src_ip)"') == "beacon 192.168.100.113" ]]
}
