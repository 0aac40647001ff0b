#!/usr/bin/env bash
# Installs the Debian packages that the named lists in packaging/deps lack: scripts/deps.sh build test
set -euo pipefail
cd "$(dirname "$0")/../packaging/deps"

missing=()
while read -r package; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
        missing+=("$package")
    fi
done < <(grep -hv -e '^#' -e '^$' "$@")
((${#missing[@]})) || exit 0

echo "Installing Debian packages: ${missing[*]}" >&2
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
