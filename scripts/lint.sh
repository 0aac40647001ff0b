#!/usr/bin/env bash
# Checks the format of the named files, or of all, and lints them.  Needs the compile commands of build/check.
set -euo pipefail
cd "$(dirname "$0")/.."

if (($#)); then
    files=$(printf '%s\n' "$@")
else
    files=$(find src lab bench tests scripts .ci -type f)
fi
matching() { grep -E "$1" <<<"$files" || true; }

matching '\.[ch]$' | xargs -r clang-format --dry-run -Werror
matching '\.(sh|bash|bats)$|^\.ci/run$' | xargs -r shellcheck -x
matching '\.c$' | xargs -r -n 4 -P "$(nproc)" clang-tidy --quiet -p build/check 2> >(grep -v 'warnings\? generated' >&2)
