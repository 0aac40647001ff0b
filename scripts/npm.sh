#!/usr/bin/env bash
# Installs the pinned npm packages that check the pages, and Debian's Node.js if the machine has none.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v npm >/dev/null || scripts/deps.sh node
cmp -s package-lock.json node_modules/.installed && exit 0
echo "Installing npm packages into node_modules" >&2
npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
cp package-lock.json node_modules/.installed
