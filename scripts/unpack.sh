#!/usr/bin/env bash
# Unpacks the Debian packages of a list in packaging/deps, with those of their dependencies that the machine lacks:
#   scripts/unpack.sh test-servers FOLDER
# Installing them would start a service, now or at the next boot.
set -euo pipefail
list=$(dirname "$0")/../packaging/deps/$1
root=$(realpath -m "$2")

mkdir -p "$(dirname "$root")"
exec 9>"$root.lock"
flock 9
cmp -s "$list" "$root/list" && exit 0

mapfile -t packages < <(grep -v -e '^#' -e '^$' "$list")
echo "Unpacking Debian packages into $root: ${packages[*]}" >&2
mkdir -p "$root/debs/partial"
apt-get install -qq --download-only --reinstall --no-install-recommends -o Debug::NoLocking=1 \
    -o Dir::Cache::archives="$root/debs" "${packages[@]}"
for package in "$root"/debs/*.deb; do dpkg-deb -x "$package" "$root"; done
rm -r "$root/debs"
cp "$list" "$root/list"
