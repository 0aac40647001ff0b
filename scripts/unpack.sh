#!/usr/bin/env bash
# Unpacks the Debian packages of a list in packaging/deps, with those of their dependencies that the machine lacks:
#   scripts/unpack.sh test-servers FOLDER
# Installing them would start a service, now or at the next boot.  A third argument names another architecture: then
# FOLDER gets all of the dependencies, and the machine's own package lists stay as they are.
set -euo pipefail
list=$(cd "$(dirname "$0")/../packaging/deps" && realpath "$1")
root=$(realpath -m "$2")

mkdir -p "$(dirname "$root")"
exec 9>"$root.lock"
flock 9
cmp -s "$list" "$root/list" && exit 0

mapfile -t packages < <(grep -v -e '^#' -e '^$' "$list")
echo "Unpacking Debian packages into $root: ${packages[*]}" >&2
mkdir -p "$root/debs/partial"
apt=(apt-get -qq -o Debug::NoLocking=1 -o Dir::Cache::archives="$root/debs")
if (($# > 2)); then
    mkdir -p "$root/debs/lists/partial"
    apt+=(-o APT::Architecture="$3" -o APT::Architectures="$3" -o Dir::State::status=/dev/null
        -o Dir::State::lists="$root/debs/lists" -o Dir::Cache="$root/debs" -o Acquire::Languages=none)
    "${apt[@]}" update
fi
"${apt[@]}" install --download-only --reinstall --no-install-recommends "${packages[@]}"
for package in "$root"/debs/*.deb; do dpkg-deb -x "$package" "$root"; done
# Some libraries are links by absolute path, which would lead out of the folder.
find "$root" -name 'lib*.so' -lname '/*' | while read -r link; do ln -sfr "$root$(readlink "$link")" "$link"; done
rm -r "$root/debs"
cp "$list" "$root/list"
