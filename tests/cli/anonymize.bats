#!/usr/bin/env bats
# --anonymize: nothing that names a machine may be left in any output.
load ../support/common
load ../support/network

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    echo 'a key for tests, of 32 bytes or more' >key
}

teardown() {
    remove_hosts
}

# Every address, MAC and name that Wireshark finds in a capture, and every registered domain.
secrets_of() {
    local field fields=()
    for field in {ip,ipv6,eth}.addr arp.{src,dst}.{proto_ipv4,hw_mac} dns.{qry,resp}.name dhcp.option.hostname; do
        fields+=(-e "$field")
    done
    tshark -n -r "$1" -T fields "${fields[@]}" | tr '\t,' '\n' | awk -F. 'length > 4 { print }
        /[g-z]/ && NF > 2 { print $(NF - 1) "." $NF }' | sort -u
}

# all_output CAPTURE OPTION...
all_output() {
    for command in flows 'flows --json' 'flows --activity' scan 'scan --json --report report.html'; do
        # shellcheck disable=SC2086  # Its words are meant to be split.
        fogbell $command "$@" 2>&1 || return
    done
    grep -F '"alerts"' report.html
}

hides_all_of() {
    secrets_of "$1" >secrets
    all_output "$1" >plain
    grep -qiwFf secrets plain
    grep -q '"event_type":"alert"' plain
    grep -oE '"(community_)?id":"[^"]+"' plain | cut -d\" -f4 >>secrets
    all_output "$1" --anonymize-key key >hidden
    [[ $(grep -c event_type hidden) == $(grep -c event_type plain) ]]
    run -1 grep -oiwFf secrets hidden
}

@test "no address, MAC, name or id of the input is left in any output" {
    "$RELEASE/fogbell-lab" scene dns-tunnel --seed 3 >a.pcap
    hides_all_of a.pcap
    grep -q 'names under "name-' hidden
}

@test "nor of public captures with a tunnel and a forged ARP claim" {
    need_data
    for capture in dns-tunnel/ndpi_bad-dns-traffic arp-spoof/pcaphunt_na-arpSpoofing; do
        zstd -dcf "$DATA/traffic/attack/$capture.pcap.zst" >a.pcap
        hides_all_of a.pcap
    done
}

@test "a key file gives the same result each time and keeps subnets, and no key gives a new one" {
    printf '%s\n' '0 10.0.0.5 40000 10.0.0.200 80 S 0' | craft >a.pcap
    addresses() { fogbell flows --json "$@" a.pcap | jq -r '.src_ip + " " + .dest_ip'; }
    read -r client server < <(addresses --anonymize-key key)
    [[ $client != 10.0.0.5 && ${client%.*} == "${server%.*}" ]]
    [[ $(addresses --anonymize --anonymize-key key) == "$client $server" ]]
    [[ $(addresses --anonymize) != "$(addresses --anonymize)" ]]
    echo short >key
    run -1 fogbell flows --anonymize-key key a.pcap
    [[ $output == "fogbell: key: a key has 32 to"* ]]
}

@test "labels go by the real addresses, and warnings do not quote the input" {
    printf '%s\n' 'ts,src_ip,dest_ip,proto,conn_state' '1772359200,10.0.0.5,10.0.0.9,tcp,S0' \
        '1772359200,kitchen-cam,10.0.0.9,tcp,S0' >10.0.0.77.csv
    echo '10.0.0.5 bad' >rules
    run -0 fogbell flows --anonymize --labels rules 10.0.0.77.csv
    [[ $output == *,bad$'\n'* && $output == *":3: line refused"* && $output != *kitchen* && $output != *10.0.0.* ]]
}

@test "the sensor hides addresses in alerts, outputs and its log, blocks the real one, and keeps its key" {
    need_root
    make_hosts gateway device
    cable gateway lan device eth0
    address gateway lan "$LAN" fd00::1
    address device eth0 "$DEVICE" "$DEVICE6"
    printf '[output log]\nto = file:eve.json\n' >f.conf
    for round in 1 2; do
        start_sensor gateway -i lan -c f.conf --anonymize --block nftables
        on device nmap -n -Pn -sS -p1-400 --max-retries 0 --host-timeout 5s "$LAN" >/dev/null
        await jq -es "map(select(.fogbell.state == \"open\")) | length == $round" alerts.json
        fogbell blocks --state state | grep -F "from $DEVICE "
        fogbell blocks --state state remove "$DEVICE"
        stop_sensor
        logged 'dropping|limiting'
        run -1 grep -aF -e "$DEVICE" -e "$LAN" alerts.json eve.json sensor.log state/incidents* state/devices.json
    done
    jq -es 'map(.src_ip) | unique | length == 1' alerts.json
    holds '.devices[0].address' state/devices.json
    [[ $(stat -c %a state/anonymize.key) == 600 ]]
}
