#!/bin/sh
# vendors.sh IEEE-LIST OUTPUT: the makers of MAC addresses, as the lines that src/detect/devices/device.c searches.
set -eu
export LC_ALL=C
tr -cd '\11\12\40-\176' <"$1" | awk -F '\t' '/\(base 16\)/ { printf "%.6s%-41.41s\n", $1, $3 }' | sort >"$2"
