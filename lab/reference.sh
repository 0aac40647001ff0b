#!/usr/bin/env bash
# Rebuilds models/reference/, the labelled rows on which the console checks retrained models.  They come from scenes and
# variations that training never saw, and from the lab's own recordings alone, since they ship in the program.
set -euo pipefail
# shellcheck source=lab/training.bash
source "$(dirname "$0")/training.bash"

ROWS=build/reference-rows
mkdir -p $ROWS models/reference
rm -f $ROWS/*.csv models/reference/*.csv.zst
build/fogbell-lab rows $ROWS --seed 7919 --rounds 20 --variants 3 --manifest="$RECORDINGS/MANIFEST.tsv"

for table in "$ROWS"/*.csv; do
    awk -f lab/reference.awk "$table" "$table" | zstd -q -19 -o "models/reference/$(basename "$table").zst"
done
