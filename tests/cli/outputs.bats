#!/usr/bin/env bats
# The sensor's outputs and metrics, against real servers on the loopback of a network namespace.
load ../support/common
load ../support/network
load ../support/servers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local name
    for name in server stranger; do
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=$name \
            -addext subjectAltName=IP:127.0.0.1 -keyout $name.key -out $name.pem 2>/dev/null
    done
}

setup() {
    need_root
    need_servers
    # The sensor reads its certificates after it has given up root.
    WORK=$(mktemp -d)
    chmod 755 "$WORK"
    cd "$WORK" || return
    install -m 644 "$BATS_FILE_TMPDIR"/*.{pem,key} .
    export no_proxy='*'
    make_hosts gateway attacker
    cable gateway wan attacker eth0
    on gateway ip address add "$WAN/24" dev wan
    on attacker ip address add 198.51.100.66/24 dev eth0
    printf '[sensor]\nname = gw-07\n' >fogbell.conf
    echo 200 >status
}

teardown() {
    [[ ${WORK:-} ]] || return 0
    show_sensor
    remove_hosts
    ! mountpoint -q state || umount state
    rm -r "$WORK"
}

# add_output NAME SETTING...
add_output() { printf '%s\n' "[output $1]" "${@:2}" >>fogbell.conf; }
test_alert() { on gateway fogbell watch -c fogbell.conf --test-alert; }
watch_wan() { start_sensor gateway -c fogbell.conf -i wan --metrics 9469; }
scan() { on attacker nmap -n -Pn -sS -p1-400 --host-timeout 20s "$WAN" >/dev/null; }
scrape() { on gateway curl -sf http://127.0.0.1:9469/metrics; }
measures() { scrape | grep -qx "fogbell_$1"; }

# has_states FILE STATE...: whether its alerts are just these.
has_states() { [[ -s $1 && $(jq -r 'select(.alert).fogbell.state' "$1" | xargs) == "${*:2}" ]]; }

# The account "gw" may publish under city/gw-07 only.
start_broker() {
    : >passwords
    mosquitto_passwd -b passwords gw secret
    printf 'user gw\ntopic write city/gw-07/#\ntopic read #\n' >acl
    printf '%s\n' 'user root' 'listener 8883 127.0.0.1' 'certfile server.pem' 'keyfile server.key' \
        'password_file passwords' 'acl_file acl' 'persistence true' 'log_type all' >broker.conf
    start_on gateway mosquitto -c broker.conf &>broker.log
    BROKER=$!
    await listens gateway 8883
}

# Its session outlasts it and the broker.
subscribe() {
    on gateway mosquitto_sub -h 127.0.0.1 -p 8883 --cafile server.pem -u gw -P secret -i reader -c -q 1 -W 20 "$@"
}

start_webhook() {
    start_on gateway socat OPENSSL-LISTEN:8443,bind=127.0.0.1,reuseaddr,fork,cert=server.pem,key=server.key,verify=0 \
        EXEC:"$ROOT/tests/support/webhook.sh" 2>/dev/null
    await listens gateway 8443
}

@test "a test alert reaches every kind of output" {
    start_broker
    subscribe -t 'city/+/alert' -E
    start_webhook
    start_on gateway socat -u UNIX-RECV:log.socket,mode=666 OPEN:local.log,creat
    start_on gateway socat -u UDP-RECV:514,bind=127.0.0.1 OPEN:udp.log,creat
    start_on gateway socat -u TCP-LISTEN:601,bind=127.0.0.1 OPEN:tcp.log,creat
    await listens gateway 514
    await listens gateway 601
    await test -S log.socket
    add_output eve 'to = file:eve.json' 'least_severity = 1'
    add_output local "to = syslog:$PWD/log.socket"
    add_output udp 'to = syslog+udp://127.0.0.1'
    add_output tcp 'to = syslog+tcp://127.0.0.1:601'
    add_output broker 'to = mqtts://127.0.0.1/city' 'ca_file = server.pem' 'user = gw' 'password = secret'
    add_output hook 'to = https://127.0.0.1:8443/in' 'ca_file = server.pem' 'token = sesame'

    run -0 test_alert
    [[ $(grep -c ': delivered$' <<<"$output") == 6 ]]
    holds '.host == "gw-07" and .fogbell.kind == "test"' eve.json
    record=$(<eve.json)
    [[ $(subscribe -t 'city/+/alert' -C 1 -F '%t %q %p') == "city/gw-07/alert 1 $record" ]]
    cmp eve.json posted.json
    grep -x 'Authorization: Bearer sesame' headers
    grep -x 'Content-Type: application/json' headers
    for log in local udp tcp; do await test -s $log.log; done
    [[ $(<local.log) == "<29>fogbell["*"]: $record" ]]
    [[ $(<udp.log) == "<29>1 "????-??-??T??:??:??.??????"Z gw-07 fogbell "*" alert - $record" ]]
    [[ $(<tcp.log) == "<29>1 "*" alert - $record" ]]
}

@test "an output that does not work fails the test alert, with the cause and without secrets" {
    start_broker
    start_webhook
    echo 503 >status
    add_output password 'to = mqtts://127.0.0.1/city' 'ca_file = server.pem' 'user = gw' 'password = hunter2'
    add_output topic 'to = mqtts://127.0.0.1/other' 'ca_file = server.pem' 'user = gw' 'password = secret'
    add_output issuer 'to = mqtts://127.0.0.1/city' 'ca_file = stranger.pem'
    add_output system 'to = mqtts://127.0.0.1/city'
    add_output name 'to = mqtts://localhost/city' 'ca_file = server.pem'
    add_output closed 'to = mqtt://127.0.0.1'
    add_output closed-tls 'to = mqtts://127.0.0.1:8884' 'ca_file = server.pem'
    add_output hook-issuer 'to = https://127.0.0.1:8443/hunter2' 'ca_file = stranger.pem'
    add_output busy 'to = https://127.0.0.1:8443/hunter2' 'ca_file = server.pem'
    add_output udp 'to = syslog+udp://127.0.0.1'
    add_output folder 'to = file:none/eve.json'
    install -m 600 server.pem private.pem
    add_output private 'to = mqtts://127.0.0.1/city' 'ca_file = private.pem' 'user = gw' 'password = secret'

    run -1 test_alert
    [[ $output != *delivered* && $output != *hunter2* ]]
    for failure in 'password: .*Not authorized' 'topic: .*Not authorized' 'issuer: .*certificate verify failed' \
        'system: .*certificate verify failed' 'name: .*host name verification failed' 'closed: .*refused' \
        'closed-tls: .*refused' 'hook-issuer: .*certificate' 'busy: .*status 503' 'udp: .*refused' 'folder: .*No such file' \
        'private: .*Permission denied'; do
        grep -E "output $failure" <<<"$output"
    done
}

@test "outputs that are down or mute hold nothing up, and catch up after a kill" {
    start_broker
    subscribe -t 'city/+/alert' -E
    kill "$BROKER"
    wait "$BROKER"
    start_webhook
    echo 503 >status
    start_on gateway socat -u TCP-LISTEN:8080,bind=127.0.0.1,fork OPEN:/dev/null
    add_output eve 'to = file:eve.json'
    add_output broker 'to = mqtts://127.0.0.1/city' 'ca_file = server.pem' 'user = gw' 'password = secret'
    add_output hook 'to = https://127.0.0.1:8443/' 'ca_file = server.pem' 'openings_only = yes'
    add_output mute 'to = http://127.0.0.1:8080/'
    watch_wan
    scan
    await has_states eve.json open
    await measures 'output_backlog{output="eve"} 0'
    await measures 'output_backlog{output="broker"} 1'
    await measures 'output_up{output="hook"} 0'
    logged 'output hook: .*503'
    kill -KILL "$SENSOR"
    wait "$SENSOR" || true

    watch_wan
    await logged 'output broker: .*refused'
    echo 200 >status
    start_broker
    subscribe -t 'city/+/alert' -C 2 >published.json
    has_states published.json open closed
    jq -es '.[0].fogbell.id == .[1].fogbell.id and .[1].fogbell.interrupted' published.json
    subscribe -t 'city/+/health' -C 1 | holds 'select(.event_type == "health").fogbell.metrics.store_up == 1'
    await measures 'output_backlog{output="hook"} 0'
    has_states posted.json open
    has_states eve.json open closed
    await logged 'output broker works again'
    [[ $(sqlite3 -readonly state/incidents.db 'SELECT host, kind, state, src_ip FROM incidents') == 'gw-07|scan|closed|198.51.100.66' ]]
}

@test "a record that is too large for the broker does not hold up the next" {
    printf '%s\n' 'user root' 'listener 1883 127.0.0.1' 'allow_anonymous true' 'max_packet_size 300' >broker.conf
    start_on gateway mosquitto -c broker.conf &>broker.log
    await listens gateway 1883
    add_output city 'to = mqtt://127.0.0.1' 'health_every = never'
    watch_wan
    scan
    await measures 'output_lost_total{output="city"} 1'
    measures 'output_backlog{output="city"} 0'
}

@test "a broker that speaks only MQTT 3.1.1 gets the alerts, with a warning" {
    printf '%s\n' 'user root' 'listener 1884 127.0.0.1' 'allow_anonymous true' 'log_type all' >broker.conf
    start_on gateway mosquitto -c broker.conf &>broker.log
    # It refuses version 5 as an old broker does, and passes any other on.
    cat >old.sh <<'END'
dd bs=1 count=9 status=none >head.$$
if [ "$(od -An -j8 -tu1 head.$$ 2>&1)" -eq 5 ]; then printf '\40\2\0\1' && cat >/dev/null; else cat head.$$ - | socat - TCP:127.0.0.1:1884; fi
END
    start_on gateway socat TCP-LISTEN:1883,bind=127.0.0.1,fork 'EXEC:sh old.sh' 2>/dev/null
    await listens gateway 1883 && await listens gateway 1884
    add_output city 'to = mqtt://127.0.0.1'
    run -0 test_alert
    [[ $output == *"speaks only MQTT 3.1.1"*delivered* ]]
    await grep -q 'Received PUBLISH.*fogbell/gw-07/alert' broker.log
}

@test "a record that a webhook rejects does not hold up the next" {
    start_webhook
    echo 422 >status
    add_output hook 'to = https://127.0.0.1:8443/' 'ca_file = server.pem' 'health_every = never'
    watch_wan
    scan
    await measures 'output_lost_total{output="hook"} 1'
    logged 'output hook: one alert record is left out: .*422'
    echo 204 >status
    stop_sensor
    has_states posted.json closed
}

@test "a suppressed scan is counted and nothing else, and promtool accepts the metrics" {
    add_output 'a "quoted\" name' 'to = file:eve.json'
    printf '[suppress audit]\nsource = 198.51.100.64/26\nkind = scan\n' >>fogbell.conf
    watch_wan
    scan
    await measures 'suppressed_total{suppression="audit"} 1'
    measures 'blocks_made_total 0'
    scrape | promtool check metrics
    [[ $(on gateway ss -Hlnt 'sport = 9469') == *127.0.0.1:9469* ]]
    run -22 on gateway curl -sf http://127.0.0.1:9469/
    stop_sensor
    [[ ! -s alerts.json && $(jq -r .event_type eve.json) == health ]]
}

@test "on a full disk records wait, visibly, and are stored and sent once there is room" {
    mkdir state
    mount -t tmpfs -o size=1m tmpfs state
    add_output eve 'to = file:state/eve.json' 'health_every = never'
    watch_wan
    run -1 dd if=/dev/zero of=state/filler bs=4k
    scan
    await alerted '.fogbell.kind == "scan"'
    await measures 'store_backlog 1'
    logged 'disk is full'
    measures 'blocks_made_total 1'
    rm state/filler
    stop_sensor
    logged 'the store works again'
    has_states state/eve.json open closed
}
