#!/usr/bin/env bash
# Runs the named fuzz targets, or all, three at a time:  fuzz.sh SECONDS [TARGET...].  What they learn stays in
# build/fuzz/corpus for the next run, and an input that breaks one is left in build/fuzz/findings.
set -euo pipefail
cd "$(dirname "$0")/.."

fuzz() {
    local seconds=$1 target=$2 corpus=build/fuzz/corpus/$2 log=build/fuzz/$2.log
    mkdir -p "$corpus" build/fuzz/findings
    tests/fuzz/seed.sh "$target" "$corpus" || return
    if UBSAN_OPTIONS=print_stacktrace=1 "build/fuzz/fuzz_$target" "$corpus" -max_total_time="$seconds" -seed="${SEED:-0}" \
        -print_funcs=0 -timeout=120 -malloc_limit_mb=512 -artifact_prefix="build/fuzz/findings/$target-" 2>"$log"; then
        echo "$target: $(grep DONE "$log")"
    else
        echo "$target failed: $(grep -v '^#[0-9]\|^INFO' "$log" | cut -c -400)" >&2
        return 1
    fi
}
export -f fuzz

seconds=$1
shift
(($#)) || mapfile -t targets < <(basename -s .c tests/fuzz/targets/*.c)
printf '%s\n' "$@" "${targets[@]}" | xargs -n 1 -P 3 bash -c 'fuzz "$@"' - "$seconds"
