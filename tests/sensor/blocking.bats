#!/usr/bin/env bats
# fogbell watch --block nftables and fogbell blocks, against real attack tools.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034  # The conditions are jq's, and the helpers read WRAPPER.
load ../support/common
load ../support/network

setup() {
    need_root
    cd "$BATS_TEST_TMPDIR" || return
    make_gateway_network
    serve_web device
}

teardown() {
    show_sensor
    remove_hosts
}

# guard [LINE OF CONFIGURATION...]
guard() {
    printf '%s\n' "$@" >fogbell.conf
    start_sensor gateway -i wan --block nftables --config fogbell.conf
}

blocks() { on gateway fogbell blocks --state state "$@"; }

# listed CONDITION: whether any block meets it.
listed() { blocks --json | holds "any(.blocks[]; $1)"; }

# The seconds left on each block, by the firewall's own word.
in_firewall() {
    on gateway nft -j list sets inet |
        jq '.nftables[].set | select(.name // "" | test("^(drop|limit)[46]") and (endswith("_rate") | not)) | .elem[]?.elem.expires'
}

firewall_is_empty() { [[ -z $(in_firewall) ]]; }

# has_left LEAST MOST: the one block has so many seconds left, in the firewall as in the list.
has_left() {
    local left
    left=$(in_firewall)
    [[ $left =~ ^[0-9]+$ ]] && ((left >= $1 && left <= $2)) &&
        listed ".state == \"held\" and .seconds_left >= $1 and .seconds_left <= $2 + 1"
}

# scan HOST ADDRESS
scan() { on "$1" nmap -n -Pn -sS -p1-400 --min-rate 2000 --max-retries 0 --host-timeout 5s "${@:2}" >/dev/null; }

guess_passwords() {
    seq 150 >words
    start_on attacker timeout 5 hydra -I -l admin -P words "$@" &>/dev/null
    GUESSER=$!
}

# Prints how many packets reach the device in so many seconds.
received_in() {
    on device sh -c "cat /proc/net/dev; sleep $1; cat /proc/net/dev" | awk '$1 == "eth0:" { count = $3 - count } END { print count }'
}

# Prints how many of 300 SYNs are answered.
answered() { on attacker hping3 -nq -S -c 300 -i u1000 "$@" "$DEVICE" 2>&1 | awk '/packets received/ { print $4 }'; }

@test "a scan is one incident and is limited, a client keeps working, and the block expires" {
    guard '[policy scan]' 'duration = 4s'
    scan attacker "$DEVICE"
    await listed '.state == "held" and .action == "limit" and .kind == "scan"'
    (($(answered -p ++500) < 100))
    fetches client "$DEVICE"
    await firewall_is_empty
    stop_sensor
    [[ $(incidents) == "scan $ATTACKER $DEVICE" ]]
    jq -es 'all(.alert.action == "blocked" and .fogbell.block.reason == "the source could be forged")' alerts.json
    (($(answered -p ++500) > 250))
}

@test "a flood from forged sources is one incident and is limited, while old and new clients keep working" {
    guard '[policy flood]' 'duration = 4s'
    fetches client "$DEVICE"
    start_on attacker timeout 20 hping3 -nq -S -p 80 -i u1000 --rand-source "$DEVICE" &>/dev/null
    flood=$!
    await listed '.state == "held" and .traffic == "TCP port 80 to 10.0.0.9"'
    (($(received_in 1) < 100))
    for _ in {1..5}; do fetches client "$DEVICE" .9; done
    on client ip address add 192.0.2.8/24 dev eth0
    [[ $(on client curl -s --noproxy '*' --interface 192.0.2.8 --max-time 5 "$DEVICE") == lamp ]]
    kill $flood
    await firewall_is_empty
    stop_sensor
    [[ $(incidents) == "flood many $DEVICE" ]]
}

@test "a flood through a forwarded port is limited by its source alone, though a client uses the same service" {
    on gateway nft "add table ip nat; add chain ip nat in { type nat hook prerouting priority -100; };
        add rule ip nat in udp dport 5683 dnat to $DEVICE:7"
    start_on device socat -u UDP-RECV:7 /dev/null
    await listens device 7
    guard
    start_on client timeout 20 hping3 -nq --udp -p 5683 -d 20 -i u50000 "$WAN" &>/dev/null
    start_on attacker timeout 20 hping3 -nq --udp -p 5683 -d 200 -i u500 "$WAN" &>/dev/null
    await listed ".state == \"held\" and .traffic == \"UDP port 5683 from $ATTACKER to $WAN\""
    (($(received_in 2) < 200))
    not listed '.source == null'
}

@test "password guessing is one incident and is dropped, a client keeps working, and the block expires" {
    guard '[policy brute-force]' 'duration = 4s'
    guess_passwords "http-get://$DEVICE/private/"
    await listed ".state == \"held\" and .traffic == \"all from $ATTACKER\""
    kill "$GUESSER" || true
    not pings attacker "$DEVICE"
    fetches client "$DEVICE"
    await fetches attacker "$DEVICE" .5
    stop_sensor
    [[ $(incidents) == "brute-force $ATTACKER $DEVICE" ]]
}

@test "the same over IPv6" {
    guard
    await pings attacker "$DEVICE6"
    guess_passwords -6 "http-get://[$DEVICE6]/private/"
    await listed ".state == \"held\" and .traffic == \"all from $ATTACKER6\""
    not pings attacker "$DEVICE6"
    await fetches client "[$DEVICE6]"
}

@test "a scan from the gateway, the resolver, the sensor or the allowlist is an incident, with the reason for no block" {
    echo "nameserver $CLIENT" >resolv.conf
    WRAPPER=(unshare --mount sh -c 'mount --bind resolv.conf /etc/resolv.conf && exec "$@"' sh)
    printf '[blocking]\nallow = 203.0.113.0/28\n' >fogbell.conf
    start_sensor gateway -i wan --block nftables --config fogbell.conf --allow 192.0.2.200
    scan router "$DEVICE"
    scan client "$WAN"
    scan gateway "$ROUTER"
    scan attacker "$LAN"
    stop_sensor
    [[ $(jq -r '.fogbell | select(.state == "closed") | .block | "\(.action): \(.reason)"' alerts.json) == "\
none: $ROUTER is a gateway
none: $CLIENT is a resolver
none: $WAN is the sensor's own address
none: $ATTACKER is on the allowlist" ]]
    [[ -z $(on gateway nft list tables) ]]
}

@test "an address that is allowed on a reload passes inside a blocked range" {
    guard
    printf '[blocking]\nallow = %s\n[sources]\ninterface = wan\n' "$ATTACKER" >fogbell.conf
    blocks add 203.0.113.0/24
    not pings attacker "$DEVICE"
    kill -HUP "$SENSOR"
    await pings attacker "$DEVICE"
    has_left 3500 3600
}

@test "a SYN flood in the name of a client leaves its open connection working" {
    guard
    start_on device socat TCP-LISTEN:1883,fork,backlog=64 PIPE
    await listens device 1883
    coproc on client socat - TCP:"$DEVICE":1883 3>&-
    echoes() { echo "$1" >&"${COPROC[1]}" && read -rt 1 reply <&"${COPROC[0]}" && [[ $reply == "$1" ]]; }
    echoes hello
    start_on attacker timeout 20 hping3 -nq -S -p 1883 -i u1000 -a "$CLIENT" "$DEVICE" &>/dev/null
    await listed '.state == "held"'
    for number in {1..100}; do echoes "$number"; done
    not listed '.action == "drop"'
}

@test "a Modbus master that sweeps its subnet goes on polling" {
    start_on device socat TCP-LISTEN:502,fork,reuseaddr PIPE
    await listens device 502
    start_sensor gateway -i wan --block nftables
    polls() { [[ $(echo "read $RANDOM" | on client socat -T.9 - TCP:"$DEVICE":502,connect-timeout=.9) == read* ]]; }
    for _ in {1..10}; do polls && sleep .5; done
    on gateway ip route add blackhole 10.0.0.0/20
    on router ip route add 10.0.0.0/20 via "$WAN"
    start_on client timeout 20 nmap -n -Pn -sT -p502 --min-rate 500 --max-retries 0 10.0.0.0/20 &>/dev/null
    await listed ".state == \"held\" and .source == \"$CLIENT\""
    for _ in {1..20}; do polls; done
    not listed '.action == "drop"'
}

@test "a range is dropped on its way to the gateway and through it, and others pass" {
    guard
    blocks add 203.0.113.0/24 10m | grep 'drop  *all from 203.0.113.0/24  *10 min  by hand  held'
    blocks add "$ATTACKER" 1m
    for target in $WAN $DEVICE; do
        not pings attacker "$target"
        pings client "$target"
    done
    blocks remove "$ATTACKER"
    not pings attacker "$DEVICE"
    blocks pause | grep paused
    await pings attacker "$DEVICE"
    blocks resume
    not pings attacker "$DEVICE"
    [[ $(blocks remove 203.0.113.0/24) == "No blocks." ]]
    await pings attacker "$DEVICE"
}

@test "blocks refuses to cut off the gateway or everyone, and spares the gateway inside a range" {
    guard
    run -1 blocks add "$ROUTER"
    [[ $output == "fogbell: $ROUTER is a gateway" ]]
    run -1 blocks add 0.0.0.0/0
    [[ $output == "fogbell: that would block everyone" ]]
    run -1 blocks remove "$CLIENT"
    blocks add 198.51.100.0/24
    pings router "$DEVICE"
}

@test "a flushed ruleset or an emptied chain is rebuilt, and the block keeps its end" {
    guard
    blocks add "$ATTACKER" 600
    sleep 2
    on gateway nft flush ruleset
    await has_left 570 598
    not pings attacker "$DEVICE"
    logged 'was flushed or changed; rebuilt it'
    logged "restoring the block on all from $ATTACKER"
    on gateway nft flush chain inet fogbell drops
    await not pings attacker "$DEVICE"
}

@test "after a restart a block keeps its end, one that has ended is not restored, and a renewal counts from then" {
    guard
    blocks add "$ATTACKER" 600
    blocks add "$CLIENT" 2
    stop_sensor
    on gateway nft flush ruleset
    sleep 2
    blocks | grep "$ATTACKER .* missing"
    [[ -z $(on gateway nft list tables) ]]
    guard
    await has_left 570 598
    pings client "$DEVICE"
    blocks add "$ATTACKER" 1100
    has_left 1090 1100
    blocks add "$ATTACKER" 60
    has_left 50 60
}

@test "blocks works without a sensor" {
    guard
    stop_sensor
    blocks add "$ATTACKER" | grep held
    not pings attacker "$DEVICE"
    blocks remove "$ATTACKER"
    pings attacker "$DEVICE"
}

@test "a restart with blocking off lifts the blocks" {
    guard
    blocks add "$ATTACKER"
    stop_sensor
    start_sensor gateway -i wan
    pings attacker "$DEVICE"
    logged 'lifted the blocks'
}

@test "after kill -9 at any moment the store opens, no reported incident is lost, and blocks expire" {
    opened() { grep -c '"state":"open"' alerts.json || true; }
    has_opened() { (($(opened) >= $1)); }
    for round in {1..6}; do
        guard '[policy scan]' 'duration = 3s'
        before=$(opened)
        scan attacker "$DEVICE" 3>&- &
        if ((round % 2)); then await has_opened $((before + 1)); else sleep ".$((RANDOM % 4))$RANDOM"; fi
        kill -KILL "$SENSOR"
    done
    await firewall_is_empty
    guard
    stop_sensor
    [[ $(sqlite3 state/incidents.db 'PRAGMA integrity_check') == ok ]]
    sqlite3 state/incidents.db .dump >stored
    jq -r .fogbell.id alerts.json | sort -u >reported
    (($(wc -l <reported) >= 3))
    while read -r id; do grep -q "$id" stored; done <reported
}

@test "a full disk is told of, and costs no protection" {
    mkdir state
    WRAPPER=(unshare --mount sh -c 'mount -t tmpfs -o size=64k none state &&
        { head -c 1M /dev/zero >state/incidents.db.filler; exec "$@"; }' sh)
    guard
    scan attacker "$DEVICE"
    await alerted '.alert.action == "blocked"'
    await not firewall_is_empty
    await logged 'warning: .*blocks.json: cannot write: No space left'
    logged 'warning: .*incidents.db'
    stop_sensor
}
