# Loaded by every bats suite: puts the build under test on PATH and runs each test in a folder of its own.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
DATA=${FOGBELL_DATA:-$ROOT/../shared/data}
PATH=${FOGBELL_BUILD:-$ROOT/build/check}:$PATH
# For what sanitizers would distort or make too slow.
export RELEASE=$ROOT/build
# A sanitizer's report must not pass for the product's own exit status 1.
export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}exitcode=99 UBSAN_OPTIONS=exitcode=99

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# The public data sets are not part of the repository.  CI has them, so there their absence is a failure.
need_data() {
    [[ -d $DATA ]] && return
    [[ -z ${CI:-} ]] && skip "no public data: set FOGBELL_DATA"
    echo "no public data at $DATA" >&2
    return 1
}

# Likewise for tests that make network namespaces.
need_root() {
    ((EUID == 0)) && return
    [[ -z ${CI:-} ]] && skip "needs root"
    echo "this test needs root" >&2
    return 1
}
