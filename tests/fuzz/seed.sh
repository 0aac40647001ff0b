#!/usr/bin/env bash
# Writes the first inputs of a fuzz target:  seed.sh TARGET FOLDER.  Each line in seeds/ is one, in hexadecimal or with
# printf's escapes.  Stored files come from the program itself, so that they follow its formats.
set -euo pipefail
seeds=$(realpath "$(dirname "$0")")/seeds/$1
PATH=$(realpath "$(dirname "$0")/../../build"):$PATH
cd "$2"

each_line() {
    local number=0 name
    while IFS= read -r line; do
        name=seed-$((++number))
        "$1" "$line" >"$name"
    done
}
from_hex() { basenc --base16 -d <<<"$1"; }
from_escapes() { printf %b "$1"; }
trained() {
    seq 60 | awk 'BEGIN { print "size,rate,proto,label" } { print $1 "," ($1 % 7 ? $1 % 5 : "") ",p" $1 % 3 "," ($1 < 25 ? "benign" : $1 % 3 ? "flood" : "scan") }' |
        fogbell train - -o "$name" -r "$1" --threads 1 >/dev/null 2>&1
}

case $1 in
models) each_line trained <"$seeds.recipes" ;;
baselines) fogbell-lab scene demo | fogbell baseline - -o seed-1 &>/dev/null ;;
*) if [[ -e $seeds.hex ]]; then each_line from_hex <"$seeds.hex"; else each_line from_escapes <"$seeds.txt"; fi ;;
esac
