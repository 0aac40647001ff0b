#!/usr/bin/env bash
# Installs what Debian lacks, from conda-forge: the list packaging/conda/NAME goes into build/NAME.
set -euo pipefail
cd "$(dirname "$0")/.."

list=packaging/conda/$1
cmp -s "$list" "build/$1/installed" && exit 0
if ! command -v micromamba >/dev/null; then
    echo "Installing $(xargs <"$list") needs micromamba, which is not on PATH." >&2
    exit 1
fi
echo "Installing from conda-forge into build/$1: $(xargs <"$list")" >&2
xargs micromamba create -y -q -p "$PWD/build/$1" -c conda-forge <"$list" >&2
cp "$list" "build/$1/installed"
