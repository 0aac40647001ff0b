#!/usr/bin/env bash
# Makes a Debian package of a build, in build: build.sh NAME BUILD [ARCHITECTURE]
# NAME.control describes it.  The libraries that the program names, linked or loaded on first use, are added to
# its Depends unless it recommends or suggests them.
set -euo pipefail
umask 022
cd "$(dirname "$0")/../.."
here=$PWD/packaging/debian
name=$1 build=$2 native=$(dpkg --print-architecture)
architecture=${3:-$native}
triplet=$(dpkg-architecture -a "$architecture" -q DEB_HOST_MULTIARCH 2>/dev/null)
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
maintainer="${DEBFULLNAME:-Fogbell maintainers} <${DEBEMAIL:-maintainers@users.noreply.fogbell.example}>"
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(date +%s)}

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
docs=$root/usr/share/doc/$name

stage() {
    DESTDIR=$root PREFIX=/usr LIBDIR=/usr/lib/$triplet UNITDIR=/lib/systemd/system packaging/install.sh "$build"
    [[ $name == fogbell ]] || mv "$root/usr/share/doc/fogbell" "$docs"
    find "$root/usr" -type f \( -path '*/bin/*' -o -name '*.so.*' \) -exec "$triplet-strip" --strip-unneeded -R .comment {} +
    find "$root/usr/share/man" -type f -exec gzip -9n {} +
    ln -sf copyright "$docs/LICENSE"
    install -Dm 644 "$here/lintian-overrides" "$root/usr/share/lintian/overrides/$name"
    gzip -9n >"$docs/changelog.gz" <<END
$name ($version) unstable; urgency=medium

  * The changes are in NEWS.gz.

 -- $maintainer  $(date -uR -d "@$SOURCE_DATE_EPOCH")
END
    gzip -9n <CHANGELOG.md >"$docs/NEWS.gz"
}

# A package has the same name and version on every architecture, so this machine's records serve for another.
library_packages() {
    local file package
    grep -aoP 'lib[\w+-]+\.so\.[\d.]+(?=\x00)' "$root/usr/bin/fogbell" | sort -u | while read -r file; do
        package=$(sed -n "s/^${file/.so./ } //p" /var/lib/dpkg/info/*:"$native".shlibs | head -1)
        if [[ -z $package ]]; then
            echo "No installed package has $file." >&2
            return 1
        fi
        grep -E '^(Recommends|Suggests):' "$here/$name.control" | grep -qw "${package%% *}" || echo "$package"
    done
}

describe() {
    local libraries
    libraries=$(library_packages | sort -u | paste -sd, | sed 's/,/, /g')
    mkdir "$root/DEBIAN"
    cat - "$here/$name.control" >"$root/DEBIAN/control" <<END
Package: $name
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root" | cut -f1)
Depends: adduser, $libraries
Section: net
Priority: optional
END
    echo /etc/fogbell/fogbell.conf >"$root/DEBIAN/conffiles"
    install -t "$root/DEBIAN" "$here"/{postinst,prerm,postrm}
    if [[ -d $root/usr/lib/$triplet ]]; then
        echo "libfogbell ${version%%.*} $name (>= $version)" >"$root/DEBIAN/shlibs"
        echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
    fi
    (cd "$root" && find lib usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
}

stage
describe
rm -f "build/${name}_"*"_$architecture.deb"
dpkg-deb --root-owner-group --build "$root" "build/${name}_${version}_$architecture.deb"
