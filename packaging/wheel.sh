#!/usr/bin/env bash
# Makes a wheel of the Python package, with build/libfogbell.so inside it, in build.
set -euo pipefail
umask 022
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r spark/pyproject.toml spark/fogbell "$work"
cp packaging/copyright "$work/LICENSE"
strip --strip-unneeded -o "$work/fogbell/libfogbell.so" build/libfogbell.so

rm -f build/fogbell-*.whl
# Debian's own Python, which has the tools.  The wheel fits any Python 3, but only this processor.
PYTHONWARNINGS=ignore /usr/bin/python3 -m build --wheel --no-isolation --outdir build \
    -C--build-option=--plat-name="linux_$(uname -m)" "$work" | tail -1
