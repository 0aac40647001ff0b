#!/usr/bin/env bats
# fogbell watch on interfaces, and as a daemon.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034  # The conditions are jq's, and the helpers read WRAPPER and OFFLOADS.
load ../support/common
load ../support/network

setup() {
    need_root
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    show_sensor
    remove_hosts
}

plug_in_device() {
    cable gateway lan device eth0
    address gateway lan "$LAN" fd00::1
    address device eth0 "$DEVICE" "$DEVICE6"
}

make_pair() {
    make_hosts gateway device
    plug_in_device
}

# scan HOST ADDRESS
scan() { on "$1" nmap -n -Pn -sS -p1-400 --max-retries 0 --host-timeout 5s "$2" >/dev/null; }

# A sensor whose wall clock is in the file "clock".  libfaketime does not work under the sanitizers.
fake_time() {
    echo "$1" >clock
    WRAPPER=(env "PATH=$RELEASE:$PATH" "LD_PRELOAD=$(echo /usr/lib/*/faketime/libfaketimeMT.so.1)"
        "FAKETIME_TIMESTAMP_FILE=$PWD/clock" FAKETIME_NO_CACHE=1 "FAKETIME_DONT_FAKE_MONOTONIC=$2")
}

@test "an alert comes at once, though silence follows the attack, and again with the same id when the sensor stops" {
    make_pair
    start_sensor gateway -i lan
    scan device "$LAN"
    await alerted '.fogbell.state == "open"'
    stop_sensor
    jq -es --arg x "$DEVICE" 'map(.fogbell.state) == ["open", "closed"] and .[0].fogbell.id == .[1].fogbell.id and
        all(.src_ip == $x and .in_iface == "lan" and .alert.action == "allowed" and .fogbell.block.enforced == false) and
        (.[0].timestamp[:19] + "Z" | fromdate - now | fabs < 60)' alerts.json
    logged "would (drop|limit) .*from $DEVICE"
    [[ -z $(on gateway nft list tables) ]]
    fogbell blocks --state state | grep "from $DEVICE .* scan  *recorded"
}

@test "what was captured just before SIGTERM is scored, and printed in words" {
    make_pair
    start_on gateway fogbell watch -i lan --state state >alerts.txt 2>sensor.log
    SENSOR=$!
    await logged watching
    kill -STOP "$SENSOR"
    scan device "$LAN"
    kill -TERM "$SENSOR"
    kill -CONT "$SENSOR"
    wait "$SENSOR"
    grep "UTC  closed  scan from $DEVICE on $LAN: " alerts.txt
    grep '^    tried 400 ports on one host' alerts.txt
}

@test "it stops in good order, and fails, once no one reads its output" {
    make_pair
    mkfifo alerts
    # shellcheck disable=SC2094  # The reader is there only while the pipe is opened.
    start_on gateway fogbell watch -i lan --state state 2>sensor.log 4<>alerts >alerts 4>&-
    SENSOR=$!
    await logged watching
    scan device "$LAN"
    await logged 'stopped after .* 1 incident'
    wait "$SENSOR" || status=$?
    ((status == 1))
    logged 'cannot print alerts: Broken pipe'
}

@test "it stores, blocks and stops though nobody reads its alerts or its log" {
    make_pair
    mkfifo all
    exec 4<>all
    dd if=/dev/zero of=all bs=4k oflag=nonblock 2>/dev/null || true
    start_on gateway fogbell watch -i lan --state state --block nftables &>all 4>&-
    SENSOR=$!
    await test -f state/blocks.json
    scan device "$LAN"
    is_stored() { [[ $(sqlite3 -readonly state/incidents.db 'SELECT state FROM incidents') == "$1" ]]; }
    await is_stored open
    fogbell blocks --state state | grep held
    stop_sensor || status=$?
    ((status == 1))
    is_stored closed
}

@test "only the warden keeps root, it holds no capture socket, and none outlives the sensor" {
    make_pair
    start_sensor gateway -i lan
    for pid in $(ip netns pids "$LAB-gateway"); do
        awk '/^Name/ { name = $2 } /^Uid/ { root = !($2 * $3 * $4) } /^CapPrm/ { print name, root, $2 !~ /^0+$/ }' "/proc/$pid/status"
    done | sort >processes
    [[ $(<processes) == $'fogbell 0 0\nfogbell-tap 0 0\nfogbell-warden 1 1' ]]
    [[ $(stat -c %U state/control.sock) == $(stat -c %U state) ]]
    [[ $(on gateway ss -H0p | grep -o '"fogbell[^"]*"' | sort -u) == '"fogbell-tap"' ]]
    kill -KILL "$SENSOR"
    is_empty() { [[ -z $(ip netns pids "$LAB-gateway") ]]; }
    await is_empty
}

@test "a missing interface, a bad filter and a state folder in use are refused by name" {
    make_pair
    run -1 on gateway fogbell watch -i eth9 --state state
    [[ $output == "fogbell: eth9: no such interface" ]]
    run -2 on gateway fogbell watch -i lan --filter 'tcp prot 80' --state state
    [[ $output == *"bad filter 'tcp prot 80'"* ]]
    start_sensor gateway -i lan
    run -1 on gateway fogbell watch -i lan --state state
    [[ $output == *"state: cannot keep the state here: another sensor does" ]]
}

@test "while the usual folder is in use, only a quick look falls back on another" {
    make_pair
    printf '[sources]\ninterface = lan\n' >service.conf
    printf '[blocking]\nenforcer = nftables\n' >blocking.conf
    beside() { on gateway unshare --mount sh -c 'mount --bind lib /var/lib && exec "$@"' - "$@"; }
    mkdir -p lib/fogbell
    exec 4<lib/fogbell
    flock 4
    run -1 beside fogbell watch -c service.conf
    [[ $output == *"another sensor does" ]]
    run -1 beside fogbell watch -c blocking.conf -i lan
    beside fogbell watch -c /dev/null -i lan 2>sensor.log 3>&- &
    await logged watching
    rm -r "$(grep -o '/tmp/fogbell\.......$' sensor.log)"
}

@test "a state folder that holds other files is not given away" {
    make_pair
    mkdir state
    touch state/{notes,orders.json}
    start_sensor gateway -i lan
    fogbell blocks --state state add 203.0.113.9 | grep recorded
    stop_sensor
    [[ $(stat -c %U state state/notes) == $'root\nroot' && -f state/fogbell-state/blocks.json ]]
}

@test "with the unit's capabilities it blocks, and takes over the files that root has put in its folder" {
    make_pair
    capabilities=$(sed -n 's/^CapabilityBoundingSet=//p' "$ROOT/packaging/fogbell.service" | tr 'A-Z ' 'a-z,')
    WRAPPER=(setpriv --no-new-privs --bounding-set "-all,${capabilities//cap_/+}")
    mkdir state
    fogbell-lab scene demo | fogbell baseline - -o state/baseline
    chmod 640 state/baseline
    start_sensor gateway -i lan --block nftables
    fogbell blocks --state state add 203.0.113.9 | grep held
    stop_sensor
    not logged warning
    grep -q '"10.0.0.66"' state/devices.json
}

@test "the filter applies, and what overflows the ring is counted as dropped" {
    make_hosts gateway device
    cable gateway lan device eth0
    printf '%s\n' '0 10.0.0.5 1 10.0.0.6 7 udp 900' '0 10.0.0.5 1 10.0.0.6 8 udp 900' | craft >two.pcap
    start_sensor gateway -i lan --filter 'udp port 7' --metrics 9100
    tap=$(pgrep -P "$(pgrep -P "$SENSOR")")
    kill -STOP "$tap"
    on device tcpreplay -qi eth0 --topspeed --loop 20000 -K two.pcap
    kill -CONT "$tap"
    await metric_is 'dropped_total{source="lan"}' '>' 0
    await metric_is 'packets_total{source="lan"}' == $((20000 - $(metric 'dropped_total{source="lan"}')))
    logged 'warning: .* dropped'
}

@test "capture resumes after the interface was down, and after it was deleted and made again" {
    make_pair
    on gateway ip link set lan down
    start_sensor gateway -i lan --filter icmp --metrics 9100
    is_captured() { pings device "$LAN" && metric_is 'packets_total{source="lan"}' '>' "$1"; }
    on gateway ip link set lan up
    await is_captured 0

    on gateway ip link set lan down
    sleep 1.2
    seen=$(metric 'packets_total{source="lan"}')
    on gateway ip link set lan up
    await is_captured "$seen"

    on gateway ip link delete lan
    await logged 'lan: The interface disappeared'
    plug_in_device
    came_back_twice() { (($(grep -c 'lan: capturing again' sensor.log) == 2)); }
    await came_back_twice
    sleep 1.2
    await is_captured "$(metric 'packets_total{source="lan"}')"
    stop_sensor
}

@test "a download in offloaded frames of up to 64 kB is one flow and no incident" {
    OFFLOADS=1 make_pair
    serve_web device
    head -c 30000000 /dev/zero >site/firmware
    start_sensor gateway -i lan --filter tcp
    on gateway curl -s --noproxy '*' -o /dev/null "http://$DEVICE/firmware"
    stop_sensor
    logged 'stopped after ([0-9],)?[0-9]+ packets, 0 dropped, 1 flow, 0 incidents'
}

@test "a pause of 7 s in mid-connection leaves one flow" {
    make_pair
    start_on device socat TCP-LISTEN:502 PIPE
    await listens device 502
    start_sensor gateway -i lan --filter tcp
    processes=$(ip netns pids "$LAB-gateway")
    {
        echo before
        sleep .3
        xargs kill -STOP <<<"$processes"
        for _ in {1..7}; do echo meanwhile && sleep 1; done
        xargs kill -CONT <<<"$processes"
        echo after
    } | on gateway socat - TCP:"$DEVICE":502 >echoes
    stop_sensor
    [[ $(wc -l <echoes) == 9 ]]
    logged ' 0 dropped, 1 flow, 0 incidents'
}

@test "one UDP packet's flow ends on time though no packet moves the clock" {
    make_pair
    fake_time '+0 x20' 0
    start_sensor gateway -i lan --filter 'udp port 7' --metrics 9100 --user root
    echo hello | on device socat -u - UDP:"$LAN":7
    await metric_is flows_held == 1
    await metric_is flows_held == 0
    metric_is flows_total == 1
}

@test "when the wall clock steps 50 years, flows, incidents and blocks keep their time" {
    make_pair
    fake_time +0 1
    start_sensor gateway -i lan --filter tcp --block nftables --metrics 9100 --user root
    scan device "$LAN"
    await alerted '.alert.action == "blocked"'
    echo +50y >clock.new
    mv clock.new clock
    on device nmap -n -Pn -sS -p999 "$LAN" >/dev/null
    await metric_is flows_total '>' 400
    metric_is flows_held '>' 400
    not alerted '.fogbell.state == "closed"'
    fogbell blocks --state state --json | holds '.blocks[0] | .state == "held" and .seconds_left > 550 and .seconds_left <= 600'
    stop_sensor
    [[ $(incidents) == "scan $DEVICE $LAN" ]]
    jq -es '(.[1].fogbell.last[:4] | tonumber) - (.[0].fogbell.last[:4] | tonumber) | . == 49 or . == 50' alerts.json
}

masquerade() {
    make_gateway_network
    on gateway nft -f - <<END
table ip nat {
    chain out { type nat hook postrouting priority 100; oifname wan masquerade; }
    chain in { type nat hook prerouting priority -100; iifname wan tcp dport 1-400 dnat to $DEVICE; }
}
END
}

@test "a device that scans outward through a masquerading gateway is named once, and the gateway never" {
    masquerade
    start_sensor gateway -i wan -i lan
    scan device "$CLIENT"
    stop_sensor
    [[ $(incidents) == "scan $DEVICE $CLIENT" ]]
}

@test "on any, what is forwarded counts once" {
    masquerade
    start_sensor gateway -i any
    scan device "$CLIENT"
    stop_sensor
    [[ $(incidents) == "scan $DEVICE $CLIENT" ]]
    alerted '.fogbell | .state == "closed" and .packets == 2 * .flows'
}

@test "likewise a scan through a port forward names the device" {
    masquerade
    start_sensor gateway -i wan -i lan
    scan attacker "$WAN"
    stop_sensor
    [[ $(incidents) == "scan $ATTACKER $DEVICE" ]]
}

@test "SIGHUP loads the new configuration and model, and a bad one keeps the old" {
    make_gateway_network
    printf '[sources]\ninterface = lan\n' >fogbell.conf
    chmod 600 fogbell.conf
    start_sensor gateway --config fogbell.conf
    reload() { printf '%b\n' "$1" >fogbell.conf && kill -HUP "$SENSOR" && await logged "$2"; }
    reload '[sources]\n\ninterfaec = wan' "fogbell.conf:3: .*did you mean 'interface'.*keeping the old"
    reload '[sources]\ninterface = wan, eth9' 'eth9: no such interface; keeping the old'
    reload '[sources]\ninterface = wan\n[sensor]\nanonymize = yes' 'only a restart can turn anonymizing on; keeping the old'
    echo junk >ports.model
    reload '[sources]\ninterface = wan\n[sensor]\nmodel = ports.model' 'ports.model.*keeping the old'
    scan device "$LAN"
    await alerted '.in_iface == "lan"'

    install -m 600 "$ROOT/models/ports.model" ports.model
    reload '[sources]\ninterface = wan\n[sensor]\nmodel = ports.model\n[output log]\nto = file:eve.json' 'reloaded: watching wan;'
    scan attacker "$WAN"
    await grep -qs '"in_iface":"wan"' eve.json
    stop_sensor
    [[ $(incidents) == "scan $DEVICE $LAN"$'\n'"scan $ATTACKER $WAN" ]]
}

@test "with no incident, the sensor writes nothing but its devices" {
    make_pair
    start_sensor gateway -i lan --block nftables
    await test -f state/blocks.json
    touch mark
    for _ in {1..25}; do pings device "$LAN" && sleep .1; done
    [[ -z $(find state -type f -newer mark -not -name '*devices.json*') ]]
}

@test "SIGHUP loads a vertical, with its own model and policy" {
    make_pair
    printf '[sources]\ninterface = lan\n' >fogbell.conf
    start_sensor gateway --config fogbell.conf
    install -m 600 "$ROOT/models/ports.model" ports.model
    printf '[vertical wards]\nsubnet = %s\nmodel = ports.model\naction = none\n' "$DEVICE" >>fogbell.conf
    kill -HUP "$SENSOR"
    await logged reloaded
    scan device "$LAN"
    await alerted '.fogbell | .vertical == "wards" and .block.action == "none"'
    stop_sensor
}
