#!/usr/bin/env bats
# The sensor as a second controller of a real Open vSwitch.  It runs on the switch's host, where "mirror" has a copy of
# the traffic:   attacker, client, device ── switch ── mirror
load ../support/common
load ../support/network
load ../support/servers
load ../support/switch

ATTACKER=10.0.0.66 CLIENT=10.0.0.7

setup() {
    need_root
    need_servers
    cd "$BATS_TEST_TMPDIR" || return
    make_hosts switch attacker client device
    start_switch
    plug attacker $ATTACKER
    plug client $CLIENT
    plug device "$DEVICE"
    serve_web device
    printf '[policy %s]\nduration = 5s\n' scan flood brute-force >fogbell.conf
}

teardown() {
    show_sensor
    remove_hosts
}

add_mirror() {
    on switch ip link add mirror up type veth peer name copies
    on switch ip link set copies up
    vsctl add-port br0 copies -- --id=@port get port copies \
        -- --id=@mirror create mirror name=all select-all=true output-port=@port -- set bridge br0 mirrors=@mirror
}

# Adding the first controller empties the tables, so rules come after this.
watch_switch() {
    start_sensor switch -c fogbell.conf --openflow 6653 "$@"
    vsctl set-controller br0 tcp:127.0.0.1:6653 ${MAIN_CONTROLLER:+"$MAIN_CONTROLLER"}
    await logged 'switch .* has connected'
}

# Table 0 is the sensor's, and table 1 forwards.
set_table_aside() {
    printf '[openflow]\ntable = 0\n' >>fogbell.conf
    watch_switch --block openflow "$@"
    ofctl add-flow table=0,priority=0,actions=goto_table:1
    ofctl add-flow table=1,priority=0,actions=NORMAL
    await fetches client "$DEVICE"
}

our_rules() { ofctl dump-flows cookie=0xfb11000000000000/0xffff000000000000 --no-names --no-stats; }
has_rule() { our_rules | grep -qE -- "$1"; }
listed() { fogbell blocks --state state | grep -qE -- "$1"; }
# meter_dropped LEAST
meter_dropped() { (($(ofctl meter-stats | sed -n 's/^0: packet_count:\([0-9]*\).*/\1/p' | sort -n | tail -1) >= $1)); }

scan() { on attacker nmap -n -Pn "$1" -p1-1000 --max-retries 0 --host-timeout 3s "$DEVICE" >/dev/null; }
flood() { start_on attacker timeout 20 hping3 -n -q -S -c 8000 -i u500 "$@" "$DEVICE" &>/dev/null; }
guess() {
    seq -f 'guess%g' 300 >words
    start_on attacker timeout 60 hydra -I -l no-such-user -P words -t 4 "$1" &>/dev/null
}

# dropped_for_a_while KIND [PROCESS OF THE ATTACK]
dropped_for_a_while() {
    await has_rule "hard_timeout=[1-5], priority=64273,ip,nw_src=$ATTACKER actions=drop"
    await listed "drop +all from $ATTACKER .* held"
    await not fetches attacker "$DEVICE" 1
    fetches client "$DEVICE"
    [[ -z ${2:-} ]] || kill "$2" || true
    await not has_rule .
    await fetches attacker "$DEVICE" 1
    stop_sensor
    [[ $(incidents) == "$1 $ATTACKER $DEVICE" ]]
}

watch_mirror() {
    add_mirror
    watch_switch -i mirror --block openflow
    ofctl add-flow priority=0,actions=NORMAL
    await fetches client "$DEVICE"
}

@test "a scan is dropped while a client keeps working, and the block expires" {
    watch_mirror
    scan -sT
    dropped_for_a_while scan
}

@test "password guessing is dropped while a client keeps working, and the block expires" {
    watch_mirror
    guess "http-get://$DEVICE/private/"
    dropped_for_a_while brute-force $!
}

@test "a flood in a client's name is metered, while its connection and other clients keep working" {
    add_mirror
    set_table_aside -i mirror
    start_on device socat -u TCP-LISTEN:502 OPEN:polls,creat
    await listens device 502
    mkfifo requests
    start_on client socat -u OPEN:requests,rdwr "TCP:$DEVICE:502"
    echo first >requests
    await grep -qs first polls

    flood -p 502 -a $CLIENT
    flooder=$!
    await has_rule "nw_src=$CLIENT,nw_dst=$DEVICE,tp_dst=502,tcp_flags=-ack actions=meter:[0-9]+,goto_table:1"
    await meter_dropped 500
    echo second >requests
    await grep -q second polls
    fetches client "$DEVICE"
    not has_rule actions=drop
    kill $flooder || true
    await not has_rule .
    stop_sensor
    [[ $(incidents) == "flood $CLIENT $DEVICE" ]]
}

# The switch itself stands in for a main controller that is fast enough for a flood.
install_rule_per_connection() {
    ofctl add-flow "table=1,priority=1,tcp,actions=learn(table=2,idle_timeout=3,send_flow_rem,dl_type=0x800,nw_proto=6,\
ip_src,ip_dst,tcp_src,tcp_dst),resubmit(,2),NORMAL"
}

# limited_by_statistics KIND PORT PROCESS
limited_by_statistics() {
    local port=$2
    await has_rule "nw_src=$ATTACKER,.*tp_dst=$port,.*actions=meter"
    await listed "limit .*from $ATTACKER .* held"
    start_on attacker hping3 -n -q -S -p "$port" -c 300 -i u1000 "$DEVICE" &>/dev/null
    await meter_dropped 100
    fetches client "$DEVICE"
    kill "$3" || true
    stop_sensor
    [[ $(incidents) == "$1 $ATTACKER $DEVICE" ]]
}

@test "from statistics alone, a flood is found and limited, and the limit expires without the sensor" {
    set_table_aside
    install_rule_per_connection
    flood -p 80
    limited_by_statistics flood 80 $!
    await not has_rule .
}

@test "from statistics alone, password guessing is found and limited" {
    set_table_aside
    install_rule_per_connection
    # Counters show guessing only on the ports of services that always ask for a login.
    dropbearkey -t ed25519 -f host.key &>/dev/null
    start_on device dropbear -F -E -r host.key -P "$PWD/dropbear.pid" 2>/dev/null
    await listens device 22
    guess "ssh://$DEVICE"
    await has_rule . || await has_rule . # It takes many sessions, of 3 s each.
    limited_by_statistics brute-force 22 $!
}

@test "beside a real main controller a scan is found from statistics, and without a table nothing is dropped" {
    start_on switch ovs-testcontroller -O OpenFlow13 ptcp:6633:127.0.0.1 2>>ovs.log
    await listens switch 6633
    MAIN_CONTROLLER=tcp:127.0.0.1:6633 watch_switch --block openflow
    await fetches client "$DEVICE"
    for _ in {1..10}; do fetches client "$DEVICE"; done
    scan -sS
    await listed 'limit .* failed +a limit needs a table'
    not has_rule .
    fetches client "$DEVICE"
    stop_sensor
    [[ $(incidents) == "scan $ATTACKER $DEVICE" ]]
    alerted '.fogbell.block.enforced == false'
}

@test "blocks are restored after a flush, fail on a full table, and leave other rules alone" {
    watch_switch --block openflow
    ofctl add-flow priority=0,actions=NORMAL
    fogbell blocks --state state add 10.0.0.64/26 10m
    await not pings attacker "$DEVICE"
    ofctl del-flows
    ofctl add-flow priority=0,actions=NORMAL
    ofctl add-flow priority=9,ip,nw_src=10.0.0.64/26,actions=NORMAL
    await has_rule 'hard_timeout=(5..|600),.*nw_src=10.0.0.64/26 actions=drop'
    await logged 'restoring 1 of our blocks'

    vsctl -- --id=@table create flow_table flow_limit=3 overflow_policy=refuse -- set bridge br0 flow_tables:0=@table \
        other_config:disable-in-band=true
    run -1 fogbell blocks --state state add 2001:db8::/64 10m
    await listed '2001:db8::/64 .* failed +switch .*: table full'
    fogbell blocks --state state remove 10.0.0.64/26
    await pings attacker "$DEVICE"
    [[ $(ofctl dump-flows | grep -c NORMAL) == 2 ]]
    stop_sensor
}

@test "a reload moves the blocks to the new table" {
    watch_switch --block openflow
    fogbell blocks --state state add 2001:db8::9 10m
    printf '[openflow]\ntable = 3\n' >>fogbell.conf
    kill -HUP "$SENSOR"
    await has_rule 'table=3,.*ipv6_src=2001:db8::9 actions=drop'
    [[ $(our_rules | wc -l) == 1 ]]
    stop_sensor
}

@test "a switch that is not named is refused" {
    on switch ip address add 192.0.2.1/32 dev lo
    start_sensor switch --openflow 192.0.2.1:6653
    vsctl set-controller br0 tcp:192.0.2.1:6653
    await logged 'the switch at 192.0.2.1 is refused'
    stop_sensor
    start_sensor switch --openflow 192.0.2.1:6653 --exporter 192.0.2.0/24
    await logged 'switch .* has connected'
    stop_sensor
}

# recorded FILTER: what the switch in a public capture sent.
recorded() {
    tshark -r "$DATA/formats/openflow/of13_ericsson.pcapng" -Y "tcp.dstport == 6633 && $1" -T fields -e tcp.payload \
        2>/dev/null | tr a-f A-F | basenc -d --base16
}

@test "the messages of another make of switch are understood" {
    need_data
    recorded 'openflow_v4.type == 6' >features
    recorded 'tcp.stream >= 7' >rest
    (($(wc -c <rest) > 10000))
    start_sensor switch --openflow 6653
    {
        printf '\4\0\0\10\0\0\0\0' | cat - features
        await logged 'switch 000026a2b46fd9ba has connected'
        cat rest
    } | on switch socat - TCP:127.0.0.1:6653 >/dev/null
    await logged 'has disconnected'
    stop_sensor
    not logged skipped
}
