#!/usr/bin/env bash
# Builds every package from a source archive of a clone, with no git and in a path with blanks, and tests them.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
export SOURCE="$work/fogbell source"
unset MAKEFLAGS

git clone -q "file://$PWD" "$work/clone"
mkdir "$SOURCE"
git -C "$work/clone" archive HEAD | tar -x -C "$SOURCE"
rm -rf "$work/clone"

find "$SOURCE" -type f | sort >"$work/files"
echo "Building in $SOURCE"
make -C "$SOURCE"
# It only builds, and only in build/.
find "$SOURCE" -path "$SOURCE/build" -prune -o -type f -print | sort | diff "$work/files" -
make -C "$SOURCE" deb deb-arm64 wheel

CI=yes bats --print-output-on-failure tests/packaging
