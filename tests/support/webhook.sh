#!/usr/bin/env bash
# Answers one HTTP request on standard input with the status in the file "status", and keeps what it accepts.
set -euo pipefail
size=0
while IFS= read -r line && [[ $line != $'\r' ]]; do
    echo "${line%$'\r'}" >>headers
    [[ ${line,,} != content-length:* ]] || size=${line//[!0-9]/}
done
body=$(head -c "$size")
status=$(<status)
[[ $status != 2* ]] || echo "$body" >>posted.json
printf 'HTTP/1.1 %s Test\r\nContent-Length: 0\r\nConnection: close\r\n\r\n' "$status"
