#!/usr/bin/env bats
# A sensor's link to a console, through its state folder and through a broker, and what it does with commands.
load ../support/common
load ../support/network
load ../support/servers
load ../support/fleet

setup() {
    enter_city north
    printf '[sensor]\nname = north\n[fleet]\nhealth_every = 1s\n' >north.conf
    mkdir console
    mkfifo commands
}

teardown() {
    leave_city
}

# start_link (STATE | CONFIGURATION) [WRAPPER...]
start_link() {
    on city "${@:2}" link_console console "$1" <commands >>messages.json 2>>link.log 3>&- &
    LINK=$!
    exec 7>commands
    await test -s console/console.pub
}

stop_link() {
    echo end >&7
    exec 7>&-
    wait "$LINK"
}

start_fleet() {
    set_broker_up
    start_broker
    start_link "$PWD/console.conf"
    enrol north
    echo 'health_every = 1s' >>north.conf
    start_site north -c north.conf
    await state_is .
}

# got CONDITION: whether any message so far meets it, in the language of jq.
got() { jq -es "any($1)" messages.json &>/dev/null; }
state_is() { jq -es "map(select(.type == \"state\")) | last | $1" messages.json &>/dev/null; }
count_results() { grep -c '"type":"result"' messages.json || true; }
has_results() { (($(count_results) >= $1)); }
last_error() { jq -rs 'map(select(.type == "result")) | last | .error // "none"' messages.json; }
send() { echo "{\"sensor\": \"north\", \"command\": $1}" >&7; }

# order COMMAND [ERROR]: waits for its result, which must hold ERROR, or have none.
order() {
    local before
    before=$(count_results)
    send "$1"
    await has_results $((before + 1))
    [[ $(last_error) == *"${2:-none}"* ]]
}

suppression_of() { jq -cs "{do: \"suppress\", alert: map(select(.src_ip == \"10.0.1.$1\"))[0]}" north.json; }

# A set of models that sees no port scan.
make_blind_models() {
    mkdir blind
    cp "$ROOT"/models/{logins,domain}.model blind
}

@test "with no set-up, a console reads a sensor's state folder, running or not, and gets each record once" {
    start_site north -c north.conf
    scan north 1
    await raised north 1
    stop north
    start_link north-state
    await got '.record.fogbell.state == "closed" and .sensor == "north"'
    await got ".sensor == \"north\" and .devices == $(jq -c .devices north-state/devices.json)"
    stop_link

    touch disk-full
    start_link north-state
    start_site north -c north.conf
    scan north 2
    await raised north 2
    rm disk-full
    await got '.type == "health" and .sensor == "north" and .metrics.incidents_total == 1'
    stop north
    await got '.record.fogbell.state == "closed" and .record.src_ip == "10.0.1.2"'
    stop_link
    diff <(jq -S . north.json) <(jq -S 'select(.type == "alert").record' messages.json)
}

@test "a local console blocks and releases, and learns why a command failed" {
    start_site north -c north.conf --block nftables --allow 192.0.2.1
    start_link north-state
    order '{"do": "block", "address": "203.0.113.0/24", "seconds": 600}'
    await state_is '.blocking.blocks[0] | .source == "203.0.113.0/24" and .state == "held" and .seconds_left > 500'
    on city nft list ruleset | grep -F '203.0.113.0 timeout'
    order '{"do": "release", "address": "203.0.113.0/24"}'
    await state_is '.blocking.blocks == []'
    order '{"do": "block", "address": "192.0.2.1", "seconds": 600}' 192.0.2.1
    order '{"do": "rollback"}' 'already runs the models of its configuration'
    send '{"do": "block", "address": "everyone", "seconds": 600}'
    await grep -q 'give an address' link.log
    stop_link
    stop north
}

@test "a suppression lifts the block, quiets that pattern alone, outlasts a restart, and can be withdrawn" {
    start_site north -c north.conf
    start_link north-state
    scan north 1
    await state_is '.blocking.blocks | length == 1'
    await raised north 1
    order "$(suppression_of 1)"
    await state_is '.blocking.blocks == [] and
        .suppressions[0].pattern == {kind: "scan", proto: "TCP", attackers: ["10.0.1.1"], victim: "10.0.2.1"}'
    await got '.record.fogbell.state == "closed"'
    id=$(jq -rs '.[0].fogbell.id' north.json)

    crash north
    : >north.json
    start_site north -c north.conf
    scan north 1
    scan north 2
    await raised north 2
    not raised north 1
    scan_packets 10.0.1.1 10.0.2.99 | replay north
    await raised north 1

    stop north
    : >north.json
    send "{\"do\": \"unsuppress\", \"id\": \"$id\"}"
    start_site north -c north.conf
    await state_is '.suppressions == []'
    scan north 1
    await raised north 1
}

@test "models are swapped in under traffic, outlast a restart and a reload, and roll back" {
    make_blind_models
    start_fleet
    scan_packets 10.0.1.1 10.0.2.1 | craft >steady.pcap
    start_on city tcpreplay -q --pps 2000 --loop 10 -i north-feed steady.pcap &>/dev/null
    replayer=$!
    order '{"do": "install", "name": "blind", "folder": "blind"}'
    wait $replayer
    stop north
    grep 'stopped after 6,000 packets, 0 dropped' north.log

    start_site north -c north.conf
    kill -HUP "${PID[north]}"
    await grep -q reloaded north.log
    scan north 2
    await got '.metrics.flows_total >= 300 and .metrics.commands_total == 0'
    mkdir broken
    head -c 1000 blind/domain.model >broken/domain.model
    order '{"do": "install", "name": "broken", "folder": "broken"}' damaged
    state_is '.installed == [{name: "blind"}]'
    not raised north 2

    order '{"do": "rollback"}'
    scan north 3
    await raised north 3
    not compgen -G 'north-state/installed-*'
}

@test "a vertical's models are installed and rolled back apart from the others" {
    make_blind_models
    printf '%s\n' '[vertical lights]' 'subnet = 10.0.1.0/28' "model = $ROOT/models/ports.model" >>north.conf
    start_site north -c north.conf
    start_link north-state
    order '{"do": "install", "name": "blind", "folder": "blind", "vertical": "water"}' "no vertical 'water'"
    order '{"do": "install", "name": "blind", "folder": "blind"}'
    scan north 101
    scan north 1
    await raised north 1
    not raised north 101

    order '{"do": "install", "name": "blind", "folder": "blind", "vertical": "lights"}'
    order '{"do": "rollback"}'
    scan north 2
    scan north 102
    await raised north 102
    not raised north 2
}

@test "models and suppressions reach a sensor when it returns, even from a restarted console; a stale block does not" {
    make_blind_models
    start_fleet
    scan north 1
    await raised north 1
    stop_broker
    stop_link
    start_link "$PWD/console.conf" env ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 FAKETIME_DONT_FAKE_MONOTONIC=1 \
        LD_PRELOAD="$(echo /usr/lib/*/faketime/libfaketime.so.1)" FAKETIME=-3m
    send '{"do": "block", "address": "203.0.113.9", "seconds": 600}'
    send "$(suppression_of 1)"
    send '{"do": "install", "name": "blind", "folder": "blind"}'
    stop_link
    start_link "$PWD/console.conf"
    start_broker
    await has_results 3
    got '.do == "block" and (.error | test("given up"))'
    await state_is '.installed == [{name: "blind"}] and (.suppressions | length == 1) and .blocking.blocks == []'
    not grep 203.0.113.9 north.log
}

# sign KEY_FILE BODY: by OpenSSL, from the format as documented.
sign() {
    printf '%b' "$(sed 's/^/302e020100300506032b657004220420/; s/../\\x&/g' "$1")" >key.der
    printf '%s\0' "$2" >body
    echo 'fogbell signed 1'
    openssl pkeyutl -sign -rawin -keyform DER -inkey key.der -in body
    cat body
}

# block_body SENSOR SERIAL EXPIRY
block_body() {
    echo "{\"do\": \"block\", \"address\": \"203.0.113.$2\", \"seconds\": 600, \"sensor\": \"$1\", \"serial\": $2," \
        "\"expires\": \"$(date -ud "$3" +%FT%TZ)\"}"
}

# publish ACCOUNT TOPIC: standard input.
publish() {
    on city mosquitto_pub -V 5 -q 1 -h localhost -p 8883 --cafile broker.pem -u "$1" \
        -P "$(sed -n 's/^password = //p' "$1.conf")" -t "fogbell/$2" -s
}

# is_refused REASON: the message on standard input.
is_refused() {
    publish console north/command
    await state_is ".refusals[-1].reason | test(\"$1\")"
    grep "refused a command: .*$1" north.log
}

@test "a sensor refuses the unsigned, the wrongly signed, another's, the out-of-date and the replayed" {
    start_fleet
    openssl rand -hex 32 >stranger.key
    block_body north 1 '1 hour' | is_refused 'not signed'
    sign stranger.key "$(block_body north 2 '1 hour')" | is_refused "not signed with the console's key"
    sign console/console.key "$(block_body south 3 '1 hour')" | is_refused 'meant for the sensor south'
    sign console/console.key "$(block_body north 4 '1 hour')" | LC_ALL=C sed s/600/900/ | is_refused 'changed since'
    sign console/console.key "$(block_body north 5 '1 minute ago')" | is_refused 'out of date'
    state_is '.blocking.blocks == []'

    sign console/console.key "$(block_body north 7 '1 hour')" >good
    publish console north/command <good
    await state_is '.blocking.blocks[0].source == "203.0.113.7"'
    sign console/console.key "$(block_body north 6 '1 hour')" | is_refused replay
    fogbell blocks --state north-state remove 203.0.113.7
    crash north
    start_site north -c north.conf
    await state_is '.refusals == []'
    is_refused replay <good
    (($(grep -c 'would drop' north.log) == 1))
}

@test "a sensor cannot speak as another, or as the console" {
    start_fleet
    await got '.type == "devices"'
    forged='{"number": 1, "messages": [{"type": "result", "command": 1, "do": "block"}, 7, {"type": "state"},
        {"type": "alert", "sensor": "south", "record": {"host": "south", "fogbell": {"id": "forged"}}}]}'
    for topic in south/report south/receipt north/receipt south/command; do
        [[ $(publish north $topic <<<"$forged" 2>&1) == *'Not authorized'* ]]
    done
    publish north north/report <<<'not JSON'
    publish north north/report <<<"$forged"
    await got '.record.fogbell.id == "forged" and .sensor == "north" and .record.host == "north"'
    not got '.sensor != "north" or .type == "result" or (.type == "state" and .blocking == null)'

    stop north
    sed -i 's/^name = north/name = south/; s/^\[fleet\]/&\nuser = north/' north.conf
    start_site north -c north.conf
    await grep -q 'Not authorized, for the topic fogbell/south/report' north.log
}

@test "a console that knows only anonymized addresses suppresses, blocks and releases the real ones" {
    start_site north -c north.conf --anonymize
    start_link north-state
    scan north 1
    await state_is '.blocking.blocks | length == 1'
    await got '.record.fogbell.state == "open"'
    order "$(jq -cs '{do: "suppress", alert: .[0]}' north.json)"
    await state_is '.blocking.blocks == []'
    await got '.record.fogbell.state == "closed"'
    scan north 1
    await got '.metrics.incidents_total == 2'
    jq -es 'length == 2' north.json

    shown=$(jq -rs '.[0].src_ip' north.json)
    order "{\"do\": \"block\", \"address\": \"$shown\", \"seconds\": 600}"
    fogbell blocks --state north-state | grep -F 'from 10.0.1.1 '
    await state_is ".blocking.blocks[0].source == \"$shown\""
    order "{\"do\": \"release\", \"address\": \"$shown\"}"
    stop_link
    stop north
    not grep -E '\b10\.0\.[12]\.1\b' messages.json north.log
}
