#!/usr/bin/env bats
# The folder 1 holds what users of format version 1 have stored.  Every later version must open it all, so if a test here
# fails, mend the reader and leave the files as they are.  Their keys and password guard nothing.
load ../support/common
load ../support/network

setup() {
    cp -r "$BATS_TEST_DIRNAME"/1/* "$BATS_TEST_TMPDIR"
    cd "$BATS_TEST_TMPDIR" || return
    chmod -R go= console anonymize.key
    # Blocks, tokens and incidents expire, so this goes back to their day.  It does not work under the sanitizers.
    THEN=(env TZ=UTC "LD_PRELOAD=$(echo /usr/lib/*/faketime/libfaketimeMT.so.1)" "FAKETIME=@$(<made-at)"
        FAKETIME_DONT_FAKE_MONOTONIC=1 "$RELEASE/fogbell")
    printf '[sensor]\nname = gw-07\nmodel = trees.model\nstate = sensor\n[sources]\nfollow = none.log\n' >site.conf
    STARTED=()
}

teardown() { ((${#STARTED[@]} == 0)) || { kill "${STARTED[@]}" && wait "${STARTED[@]}"; }; }

start() {
    "${THEN[@]}" "$@" -c site.conf &>"$1.log" 3>&- &
    STARTED+=($!)
    await grep -sqE 'watching|http://' "$1.log"
}

api() { curl -sSf --noproxy '*' -H "Authorization: Bearer $(<token)" "http://127.0.0.1:18471/api/$1" "${@:2}"; }
gives() { api "$1" | holds "$2"; }

@test "a model of trees, and one of every step, learner and combiner, give the probabilities that they gave" {
    for name in trees methods; do
        fogbell predict "$name.model" rows.csv --probabilities | paste -d, - "$name.csv" | awk -F, '
            { for (k = 1; k <= 4; k++) far += NR == 1 || k == 1 ? $k != $(k + 4) : ($k - $(k + 4)) ^ 2 > 1e-8 }
            END { exit far || NR < 30 }'
    done
    fogbell predict trees.model rows.csv --explain | grep '^brute-force,.*usually'
    fogbell eval trees.model rows.csv --json | holds '.accuracy > .95 and .drift.state'
    fogbell eval methods.model rows.csv --json | holds '.audit.seen_in_training == 1'
}

@test "a baseline has its devices, and knows what is new for one" {
    fogbell inspect --json city.baseline | jq -c '.devices[] | {address, mac, name, role, state, first, last}' | diff devices.json -
    [[ $(fogbell scan --json --baseline city.baseline lateral.pcap.zst | jq -r '"\(.fogbell.kind) \(.src_ip)"') == "anomaly 10.0.1.2" ]]
}

@test "a key gives the same addresses" {
    fogbell flows --anonymize-key anonymize.key lateral.pcap.zst | cut -d, -f3,5 | LC_ALL=C sort -u | diff anonymized.csv -
}

@test "a console has its users, incidents, marks, log and candidate" {
    local key
    key=$(<console/console.pub)
    rm -r sensor
    start console --data console --listen 127.0.0.1:18471
    gives incidents '[.incidents[] | [.sensor, .kind, .src_ip, .mark]] | sort ==
        [["gw-07", "brute-force", "203.0.113.9", "true"], ["gw-07", "scan", "10.0.0.66", "false"]]'
    gives 'incidents?q=203.0.113' '.count == 1 and .incidents[0].acknowledged_by == "analyst"'
    gives log '[.actions[].action] | contains(["mark", "block", "promote", "rollback"])'
    gives models '.candidates[0].report.marks.candidate == 2'
    gives sensors ".console_key == \"$key\" and .sensors[0].name == \"gw-07\""
    api login --json '{"name": "analyst", "password": "lantern harbour 7"}' | holds '.role == "analyst"'
    fogbell predict console/candidate-1/flows.model rows.csv | sort -u | xargs | grep -x 'benign brute-force class'
}

# shellcheck disable=SC2030
@test "a sensor has its incidents, devices, block, suppression and models, and takes the command that waited" {
    local devices
    devices=$(jq '.devices | length' sensor/devices.json)
    rm sensor/devices.json
    "${THEN[@]}" blocks --state sensor | grep -E '^drop +all from 192.0.2.0/25 +7 days +by hand'
    start watch
    await holds "$devices > 10 and (.devices | length) == $devices" sensor/devices.json

    # A new console knows only what the sensor tells it.
    mv console old
    start console --data console --listen 127.0.0.1:18471 --json
    jq '{secret: (.link | sub(".*/"; "")), name: "second", password: "lantern harbour 7"}' console.log |
        curl -sSf --noproxy '*' -c cookies http://127.0.0.1:18471/api/welcome --json @- >session
    curl -sSf --noproxy '*' -b cookies -H "X-CSRF-Token: $(jq -r .csrf session)" http://127.0.0.1:18471/api/tokens \
        --json '{"name": "tests"}' | jq -r .token >token
    await gives incidents '[.incidents[] | "\(.kind) \(.state)"] | sort == ["brute-force closed", "scan closed"]'
    await gives suppressions '.suppressions[0].pattern | tostring | contains("10.0.0.66")'
    await gives models '.sensors[0].installed | tostring | contains("candidate 1")'

    start console --data old --listen 127.0.0.1:18472
    await gives models '.sensors[0].installed == []'
}

# refuses FILE MESSAGE COMMAND...
# shellcheck disable=SC2031
refuses() {
    cp "$1" before
    run -1 timeout 30 fogbell "${@:3}"
    [[ $output == *"${1##*/}: "*$2* ]]
    cmp before "$1"
    cp "$BATS_TEST_DIRNAME/1/$1" "$1"
}

raise_version() { printf '\x63' | dd of="$1" bs=1 seek=8 conv=notrunc status=none; }

@test "a file from a newer version is named as one, and left as it is" {
    local console=(console -c site.conf --data console --listen 127.0.0.1:18471)
    raise_version trees.model
    refuses trees.model 'use a newer fogbell' predict trees.model rows.csv
    raise_version city.baseline
    refuses city.baseline 'use a newer fogbell' scan --baseline city.baseline lateral.pcap.zst
    sqlite3 console/console.db 'PRAGMA user_version = 99'
    refuses console/console.db 'format version 99, and this fogbell reads version' "${console[@]}"
    sed -i 's/"version":1/"version":99/' console/commands.json
    refuses console/commands.json 'newer fogbell' "${console[@]}"
    sqlite3 sensor/incidents.db 'PRAGMA user_version = 99'
    refuses sensor/incidents.db 'format version 99, and this fogbell reads version' watch -c site.conf
    sed -i 's/"version": 1/"version": 99/' sensor/orders.json
    refuses sensor/orders.json 'newer fogbell' watch -c site.conf
    for command in watch blocks; do
        sed -i 's/"format":1/"format":99/' sensor/blocks.json
        refuses sensor/blocks.json 'newer fogbell' "$command" -c site.conf
    done
}

@test "a sensor warns of a newer baseline, keeps it, and goes on" {
    raise_version sensor/baseline
    cp sensor/baseline before
    start watch
    grep 'baseline: .*use a newer fogbell; learning anew' watch.log
    cmp before sensor/baseline.unread.*
}
