#!/usr/bin/env bats
load ../support/common

@test "the shared library exports the header's functions and nothing else" {
    grep -oP '^[a-z].*?\K\bfogbell_\w+(?=\()' <(grep -v ^typedef "$ROOT/include/fogbell.h") | sort >declared
    nm -D --defined-only --just-symbols "$RELEASE/libfogbell.so" | sort >exported
    [[ $(wc -l <declared) -gt 20 ]]
    diff declared exported
}

@test "the shared library never prints to the process's own output" {
    run -0 nm -D --undefined-only --just-symbols --without-symbol-versions "$RELEASE/libfogbell.so"
    [[ $output == *fopencookie* ]]
    run -1 grep -xE '(__)?(printf|vprintf|puts|putchar|perror)(_chk)?' <<<"$output"
}

@test "the header stands alone, in C99" {
    cc -std=c99 -Wall -Wextra -pedantic -Werror -fsyntax-only "$ROOT/include/fogbell.h"
}

@test "the example learns, predicts and finds a scan" {
    run --separate-stderr -0 example
    [[ ${lines[0]} == "10 packets: benign" && ${lines[1]} == "5001 packets: flood" && -z $stderr ]]
    [[ $(tail -n +3 <<<"$output" | jq -r '[.host, .src_ip, .fogbell.kind, .fogbell.state] | join(" ")') == \
        $'gateway 10.0.0.66 scan open\ngateway 10.0.0.66 scan closed' ]]
}
