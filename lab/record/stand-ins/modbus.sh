#!/usr/bin/env bash
# A Modbus/TCP device whose registers all hold 257, for one connection.  It knows only reads of registers.
while read -ra request < <(head -c 12 | od -An -tu1) && ((${#request[@]} == 12)); do
    size=$((request[11] * 2))
    reply=("${request[@]:0:5}" $((size + 3)) "${request[@]:6:2}" "$size")
    for ((byte = 0; byte < size; byte++)); do reply+=(1); done
    env printf "$(printf '\\x%02x' "${reply[@]}")"
done
