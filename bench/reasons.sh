#!/usr/bin/env bash
# Checks that reasons name the features that matter, and times them: bench/reasons.sh [--help] [ROW...]
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/conda.sh peers
exec build/peers/bin/python bench/tables/reasons.py "$@"
