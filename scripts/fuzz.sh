#!/usr/bin/env bash
# Runs the named fuzz targets, or all, one after another:  fuzz.sh SECONDS [TARGET...].  What they learn stays in
# build/fuzz/corpus for the next run, and an input that breaks one is left in build/fuzz/findings.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=$1
shift
(($#)) || mapfile -t targets < <(basename -s .c tests/fuzz/targets/*.c)
status=0
for target in "$@" "${targets[@]}"; do
    corpus=build/fuzz/corpus/$target log=build/fuzz/$target.log
    mkdir -p "$corpus" build/fuzz/findings
    tests/fuzz/seed.sh "$target" "$corpus"
    if UBSAN_OPTIONS=print_stacktrace=1 "build/fuzz/fuzz_$target" "$corpus" -max_total_time="$seconds" -seed="${SEED:-0}" \
        -print_funcs=0 -timeout=120 -malloc_limit_mb=512 -artifact_prefix="build/fuzz/findings/$target-" 2>"$log"; then
        echo "$target: $(grep DONE "$log")"
    else
        echo "$target failed:" >&2
        grep -v '^#[0-9]' "$log" | tail -n 60 | cut -c -400 >&2
        status=1
    fi
done
exit "$status"
