#!/usr/bin/env bats
# Runs the commands of the README and the guides, as they are written there.
load ../support/common
load ../support/network
load ../support/packages
load ../support/spark

teardown() {
    remove_hosts
    remove_scratch_system
}

link_tables() {
    local name
    for name in KDDTrain+.txt KDDTest+.txt; do ln -s "$DATA/tables/nsl-kdd/$name.zst" "$name"; done
}

# blocks LANGUAGE PAGE
blocks() { sed -n "/^\`\`\`$1\$/,/^\`\`\`/{/^\`\`\`/!p}" "$ROOT/$2"; }

# script_of PAGE
script_of() {
    cat "$ROOT/tests/support/stand-ins.bash"
    echo "set -eo pipefail; trap 'echo \"failed: \$BASH_COMMAND\" >&2' ERR"
    blocks sh "$1"
}

@test "the README's incidents are those of 'make demo'" {
    # The indented reasons differ with each training of the models.
    diff <(blocks text README.md | grep -v '^ ') <(make -s -C "$ROOT" -o deps demo MAKE=: | grep -v '^ ')
}

@test "the README's commands" {
    need_data
    need_root
    link_tables
    "$RELEASE/fogbell-lab" scene demo >capture.pcap
    make_hosts gateway
    on gateway ip link add eth0 up type veth peer name far
    # shellcheck disable=SC2016
    PATH=$RELEASE:$PATH run -0 on gateway unshare --mount sh -c 'mount -t tmpfs none /var/lib && bash -c "$1"' - "$(script_of README.md)" 3>&-
    [[ $output == *"3 incidents"*salma* ]]
}

@test "the operators' guide, from the package to the console" {
    need_package 'fogbell_*.deb' deb
    make_scratch_system
    run -0 inside bash -c "$(script_of docs/operators.md)" 3>&-
    [[ $output == *" anomaly "*10.0.1.2* && $output == *"all from 203.0.113.9"*held* ]]
    [[ $(inside capinfos -TrMc guessing.pcap | cut -f2) -gt 500 ]]
    inside jq -es 'any(.fogbell.kind == "test")' /var/log/fogbell/eve.json
    inside grep 'watching eth0; blocking with nftables' service.log
    inside grep http://127.0.0.1:8470/ console.log
}

@test "the researchers' guide, from a public table to a scan" {
    need_data
    ln -s "$RELEASE" build
    link_tables
    run -0 bash -c "$(script_of docs/researchers.md)"
    [[ $output == *salma* && $(wc -l <reasons.csv) == 22545 && -s kdd.html && -s folds.csv ]]
    [[ $(fogbell scan --json --model own.model demo.pcap | jq -r .fogbell.kind | xargs) == "scan brute-force" ]]
}

@test "the example in Python" {
    need_python
    "$RELEASE/fogbell-lab" scene demo | tee monday.pcap >tuesday.pcap
    echo '203.0.113.9 brute-force' >attacks.txt
    blocks python docs/python.md | "$PYTHON" - | grep -x 'brute-force 203.0.113.9'
}

@test "the learner that the manual writes out compiles" {
    blocks c docs/extending.md >prior.c
    cc -std=c17 -D_GNU_SOURCE -Wall -Wextra -Werror -I "$ROOT/src" -c prior.c
    nm prior.o | grep -w fog_method_prior
}
