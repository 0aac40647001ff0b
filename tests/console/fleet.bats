#!/usr/bin/env bats
# Three sensors with the same addresses, a real broker and the console, all set up by the commands of docs/fleet.md.
load ../support/common
load ../support/network
load ../support/servers
load ../support/fleet

SITES=(north south east)

setup() {
    enter_city "${SITES[@]}"
}

teardown() {
    leave_city
}

start_console() {
    start_on city bash -ec "exec $(documented 'Start the console' | sed 1d) --state none --json" >console.out 2>>console.log
    PID['console']=$!
    await test -s console.out
}

api() { on city curl -sf --noproxy '*' -b cookies -c cookies "http://127.0.0.1:8470/api/$1" "${@:2}"; }

log_in() {
    jq '{secret: (.link | sub(".*[=/#]"; "")), name: "ada", password: "lantern harbour 7"}' console.out |
        api welcome -H 'Origin: http://127.0.0.1:8470' --json @- >/dev/null
}

shown() { api 'incidents?kind=scan' | jq -r '.incidents[] | "\(.sensor) \(.id) \(.state)"' | sort; }
shows() { (($(shown | wc -l) == $1)); }
closed_at_sensors() { jq -r 'select(.fogbell.state == "closed") | "\(.host) \(.fogbell.id) closed"' "${SITES[@]/%/.json}" | sort; }
agrees() { [[ $(shown) == "$(closed_at_sensors)" ]]; }

scan_everywhere() {
    local site
    for site in "${SITES[@]}"; do scan "$site" "$1"; done
    for site in "${SITES[@]}"; do await raised "$site" "$1"; done
}

@test "no incident is lost or doubled when the broker, the console and the sensors each crash or restart" {
    set_broker_up
    start_broker
    start_console
    log_in
    for site in "${SITES[@]}"; do
        enrol "$site"
        start_site "$site" -c "$site.conf"
    done
    scan_everywhere 1
    await shows 3

    stop_broker KILL
    scan_everywhere 2
    fogbell blocks --state north-state --json | grep -F 10.0.1.2
    printf '%s\n' 'persistence true' "persistence_location $PWD/" >>mosquitto.conf
    start_broker
    await shows 6

    crash console
    scan_everywhere 3
    stop_broker
    start_broker
    start_console
    await shows 9

    # The console takes these reports only after their sensors have gone, so they are sent again.
    kill -STOP "${PID['console']}"
    scan_everywhere 4
    crash north
    stop south
    kill -CONT "${PID['console']}"
    start_site north -c north.conf
    start_site south -c south.conf
    await shows 12

    stop console
    start_console
    scan_everywhere 5
    await shows 15
    for site in "${SITES[@]}"; do stop "$site"; done
    await agrees
    shows 15
    stop console
}
