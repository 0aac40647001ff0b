#!/usr/bin/env bash
# Measures SDEM and Cyborg, and their nets beside PyTorch: bench/deep.sh [--help] [ROW...]
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/conda.sh torch
exec build/torch/bin/python bench/tables/deep.py "$@"
