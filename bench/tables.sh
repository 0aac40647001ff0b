#!/usr/bin/env bash
# Runs the table recipes beside XGBoost, LightGBM, oneDAL and scikit-learn: bench/tables.sh [--help] [ROW...]
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/conda.sh peers
exec build/peers/bin/python bench/tables/run.py "$@"
