# A collector on loopback, and softflowd to feed it.  They write to the current folder.
# shellcheck source=tests/support/checks.bash
source "$(dirname "${BASH_SOURCE[0]}")/checks.bash"
PATH=$PATH:/usr/sbin:/sbin
# An address of its own lets several run at once.
COLLECTOR=127.$((RANDOM % 200 + 10)).$((RANDOM % 250)).$((RANDOM % 250 + 1)):2055

# collector_shows CONDITION: on the fields of its line in the output of ss, in the language of awk.
collector_shows() { [[ $(ss -Hlnu "src $COLLECTOR" | awk "$1") ]]; }

# start_collector OPTION...
# shellcheck disable=SC2120 # The tests pass some.
start_collector() {
    rm -rf state
    fogbell watch --json --state state --collect "$COLLECTOR" "$@" >alerts.json 2>sensor.log 3>&- &
    SENSOR=$!
    await collector_shows 1
}

# Stops it once it has read everything, and prints its alerts.
stop_collector() {
    # shellcheck disable=SC2016 # It is awk's.
    await collector_shows '$2 == 0'
    kill -TERM "$SENSOR"
    wait "$SENSOR" && cat alerts.json
}

# export_capture CAPTURE OPTION...
export_capture() {
    timeout -k 1 60 softflowd -d -c none -r "$1" -n "$COLLECTOR" "${@:2}" >&2
}

# through_softflowd CAPTURE OPTION...: prints the alerts.
through_softflowd() {
    local status=0
    # shellcheck disable=SC2119
    start_collector || return
    export_capture "$@" || status=$?
    stop_collector && return $status
}
