#!/usr/bin/env bash
# Rebuilds the built-in models in models/.
set -euo pipefail
# shellcheck source=lab/training.bash
source "$(dirname "$0")/training.bash"

write_rows build/rows
for table in build/rows/*.csv; do
    scope=$(basename "$table" .csv)
    fit "models/$scope.model" <"$table"
done
lab/reference.sh
