# Loaded by every bats suite: puts the build under test on PATH and runs each test in a folder of its own.
bats_require_minimum_version 1.5.0
# shellcheck source=tests/support/checks.bash
source "$(dirname "${BASH_SOURCE[0]}")/checks.bash"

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

# unmet REASON: skips the test.  CI has all that tests need, so there it fails.
unmet() {
    [[ ${CI:-} ]] || skip "$1"
    echo "$1" >&2
    return 1
}

# The public data sets are not part of the repository.
need_data() { [[ -d $DATA ]] || unmet "no public data at $DATA: set FOGBELL_DATA"; }

# For tests that make network namespaces.
need_root() { ((EUID == 0)) || unmet "needs root"; }
