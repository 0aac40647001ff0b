#!/usr/bin/env bash
# The test on a real HDFS, which `make test-hdfs` installs and runs.  It is too slow for every change.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
export RELEASE=$ROOT/build
# shellcheck source=tests/support/spark.bash
. "$ROOT/tests/support/spark.bash"

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
isolated "${PYTEST[@]}" "$ROOT/tests/python/test_hdfs.py"
