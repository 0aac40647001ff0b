#!/usr/bin/env bash
# Turns the program's own help, which it prints from its tables of options, into other forms:
#   describe.sh bash|zsh|fish|markdown|man PROGRAM...
# The man pages go into the current folder, and the rest to standard output.  PROGRAM can start with an emulator.
set -euo pipefail
here=$(dirname "$0")
form=$1
shift

commands=$("$@" --help | sed -n '/^Commands:/,/^$/s/^  //p')
{
    "$@" --version
    while read -r name summary; do
        echo "Command: $name $summary"
        "$@" "$name" --help
    done <<<"$commands"
} | LC_ALL=C awk -v here="$here" -f "$here/read.awk" -f "$here/$form.awk"
