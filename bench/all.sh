#!/usr/bin/env bash
# Times everything beside its fastest peer or a baseline, worst first: bench/all.sh [--help] [PATTERN...]
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/conda.sh peers
PYTHONPATH=bench/tables:spark exec build/peers/bin/python bench/all/everything.py "$@"
