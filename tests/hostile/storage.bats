#!/usr/bin/env bats
# What a full disk, a closed pipe or a signal does to stored files, and to the exit status.
# shellcheck disable=SC2317  # for_each_file calls each check().
load ../support/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    awk 'BEGIN { print "x,y,label"; for (i = 0; i < 600; i++) print i % 97 "," i % 89 "," (i % 7 < 3 ? "benign" : "scan") }' >a.csv
    fogbell-lab scene demo >a.pcap
    mkdir disk
}

teardown() {
    if mountpoint -q disk; then umount disk; fi
}

# for_each_file CHECK: calls it with a command that would replace disk/file, once that holds an older one.
for_each_file() {
    awk 'BEGIN { for (i = 1; i < 99; i++) print i, "10.0.0." i, 40000, "192.0.2.10", 5683, "udp", 20 }' | craft >big.pcap
    "$RELEASE/fogbell" train a.csv -r 'tree(1)' -o disk/file
    cp disk/file before
    "$1" "$RELEASE/fogbell" train a.csv -r 'forest(20)' -o disk/file
    cp before disk/file
    "$1" "$RELEASE/fogbell" baseline big.pcap -o disk/file
}

is_as_before() { cmp before disk/file && [[ $(ls disk) == file ]]; }

@test "a full disk leaves the old file, and no litter" {
    need_root
    mount -t tmpfs -o size=4k tmpfs disk
    check() {
        run -1 "$@"
        [[ $output == *"disk/file: cannot write: No space left on device" ]]
        is_as_before
    }
    for_each_file check
}

@test "so does a limit on the size of files" {
    check() {
        run -1 prlimit --fsize=300 "$@"
        is_as_before
    }
    for_each_file check
}

@test "a signal at any step of saving leaves the old file or the whole new one" {
    check() {
        "$@"
        mv disk/file after
        for signal in INT KILL; do
            for call in fchmod write fsync rename; do
                cp before disk/file
                run strace -o calls -e "inject=$call:signal=$signal:when=1" "$@"
                grep -q "SIG$signal" calls
                cmp -s before disk/file || cmp after disk/file
            done
        done
    }
    for_each_file check
}

@test "a private file stays private, and is saved though no one reads what is printed" {
    check() {
        chmod 600 disk/file
        mkfifo pipe
        # shellcheck disable=SC2094  # The reader is there only while the pipe is opened.
        "$@" 4<>pipe >pipe 4>&- || true
        rm pipe
        not cmp -s before disk/file
        fogbell inspect disk/file
        [[ $(stat -c %a disk/file) == 600 ]]
    }
    for_each_file check
}

@test "every command fails when its output cannot be written, or is closed" {
    fogbell train a.csv -r tree -o m
    for command in --version 'scan a.pcap' 'scan --json a.pcap' 'flows a.pcap' 'flows --activity a.pcap' 'inspect a.pcap' \
        'baseline a.pcap -o b' 'inspect m' 'inspect a.csv' 'train a.csv -r tree -o m' 'predict m a.csv' 'eval m a.csv' 'compare a.csv -r tree' \
        'select a.csv -r infogain' 'watch --test-alert --config /dev/null'; do
        for output_to in '>/dev/full' '>&-'; do
            run -1 bash -c "$RELEASE/fogbell $command $output_to"
            [[ $output =~ cannot\ (write|print).*(No\ space\ left|Bad\ file\ descriptor) ]]
        done
    done
}

@test "kill -9 amid writes to the store leaves it sound, with all that was printed" {
    "$RELEASE/fogbell" flows a.pcap >flows.csv
    local watch=("$RELEASE/fogbell" watch --follow flows.csv --state state --user "$(id -un)" --json)
    local n_printed=0
    for nth in 2 14 32 5 20; do # Each thread counts its own. The first two fall where the store is made.
        rm -f state/follow-*
        run timeout -k 1 60 strace -f -o calls -e trace=pwrite64 -e "inject=pwrite64:signal=KILL:when=$nth" "${watch[@]}"
        grep -q 'killed by SIGKILL' calls
        [[ $(sqlite3 state/incidents.db 'PRAGMA integrity_check') == ok ]]
        while read -r printed; do
            sqlite3 state/incidents.db 'SELECT json FROM records' | grep -qxF "$printed"
            ((++n_printed))
        done < <(grep '^{' <<<"$output")
    done
    ((n_printed))
}
