#!/usr/bin/env bash
# Installs a build, or removes what that installed but for the configuration:
#   [DESTDIR=] [PREFIX=/usr/local] [LIBDIR=PREFIX/lib] install.sh BUILD | --remove
# EMULATOR runs a program that was built for another processor.
set -euo pipefail
shopt -s nullglob
umask 022
source=$(realpath "$(dirname "$0")/..")
prefix=$(realpath -ms "${PREFIX:-/usr/local}")
libdir=${LIBDIR:-$prefix/lib}
root=${DESTDIR:+$(realpath -m "$DESTDIR")}

program=$root$prefix/bin/fogbell
header=$root$prefix/include/fogbell.h
pkg_config=$root$libdir/pkgconfig/fogbell.pc
units=$root${UNITDIR:-$prefix/lib/systemd/system}
config=$root/etc/fogbell/fogbell.conf
share=$root$prefix/share
docs=$share/doc/fogbell
declare -A completions=(
    [bash]=$share/bash-completion/completions/fogbell
    [zsh]=$share/zsh/site-functions/_fogbell
    [fish]=$share/fish/vendor_completions.d/fogbell.fish
)
[[ $prefix != /usr ]] || completions[zsh]=$share/zsh/vendor-completions/_fogbell

# put FILE: from standard input.
put() { install -Dm 644 /dev/stdin "$1"; }

is_for_the_system() { [[ $prefix == /usr || $prefix == /usr/local ]]; }

refresh_loader() {
    if [[ -z $root ]] && ((EUID == 0)) && is_for_the_system; then /sbin/ldconfig; fi
}

install_library() {
    local version
    version=$("${run[@]}" --version)
    version=${version#* }
    install -Dm 644 -t "$root$libdir" "$build/libfogbell.so.$version"
    cp -P --remove-destination "$build/libfogbell.so" "$build/libfogbell.so.${version%%.*}" "$root$libdir"
    put "$header" <"$source/include/fogbell.h"
    put "$docs/examples/embed.c" <"$source/examples/embed.c"
    put "$pkg_config" <<END
prefix=${prefix// /\\ }
libdir=${libdir// /\\ }

Name: fogbell
Description: Network intrusion detection with learned models
Version: $version
Cflags: -I\${prefix}/include
Libs: -L\${libdir} -lfogbell
END
    refresh_loader
}

install_manual() {
    local shell page
    for shell in "${!completions[@]}"; do
        "$source/packaging/help/describe.sh" "$shell" "${run[@]}" | put "${completions[$shell]}"
    done
    mkdir -p "$share"/man/man{1,5}
    (cd "$share/man/man1" && "$source/packaging/help/describe.sh" man "${run[@]}" && mv fogbell.conf.5 ../man5)
    put "$docs/copyright" <"$source/packaging/copyright"
    for page in "$source"/{README.md,LICENSE,docs/*,packaging/fogbell.conf}; do
        put "$docs/${page#"$source"/}" <"$page"
    done
}

install_unit() {
    local text
    text=$(<"$source/packaging/$1")
    [[ $prefix == /usr ]] || text=${text//"/usr/bin/fogbell"/"\"$prefix/bin/fogbell\""}
    put "$units/$1" <<<"$text"
}

install_services() {
    install_unit fogbell.service
    if "${run[@]}" console --help &>/dev/null; then install_unit fogbell-console.service; fi
    # It comes to hold passwords.
    if is_for_the_system && [[ ! -e $config ]]; then install -Dm 600 "$source/packaging/fogbell.conf" "$config"; fi
}

if [[ $1 == --remove ]]; then
    rm -rf "$docs"
    rm -f "$program" "$header" "$pkg_config" "$units"/fogbell{,-console}.service "${completions[@]}" \
        "$root$libdir"/libfogbell.so* "$share"/man/man1/fogbell{,-*}.1 "$share/man/man5/fogbell.conf.5"
    refresh_loader
    exit
fi

build=$(realpath "$1")
run=(${EMULATOR:+"$EMULATOR"} "$build/fogbell")
install -D "$build/fogbell" "$program"
[[ ! -e $build/libfogbell.so ]] || install_library
install_manual
install_services
