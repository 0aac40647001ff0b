#!/usr/bin/env bats
# `make install`, the man pages and the completions.
load ../support/common
load ../support/packages

setup_file() {
    export PREFIX="$BATS_FILE_TMPDIR/my prefix"
    (umask 077 && make -s -C "$SOURCE" -o all install)
}

commands() { "$PREFIX/bin/fogbell" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p'; }

@test "the installed program scans, and the example builds by the pkg-config file" {
    finds_the_demo "$PREFIX/bin/fogbell"
    eval "cc \"\$PREFIX/share/doc/fogbell/examples/embed.c\" $(PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig pkg-config --cflags --libs fogbell)"
    LD_LIBRARY_PATH=$PREFIX/lib ./a.out | grep -F '"kind":"scan"'
    grep -F "ExecStart=\"$PREFIX/bin/fogbell\" watch" "$PREFIX/lib/systemd/system/fogbell.service"
    grep -F "ExecStart=\"$PREFIX/bin/fogbell\" console" "$PREFIX/lib/systemd/system/fogbell-console.service"
    [[ -z $(find "$PREFIX" ! -perm -o=r) ]]
}

@test "DESTDIR holds all, a configuration is never replaced, and uninstalling leaves only that" {
    unset PREFIX
    make -s -C "$SOURCE" -o all install DESTDIR="$PWD/a root"
    [[ -x "a root/usr/local/bin/fogbell" && $(stat -c %a "a root/etc/fogbell/fogbell.conf") == 600 ]]
    run -1 grep -rlF "$PWD" "a root"
    echo mine >"a root/etc/fogbell/fogbell.conf"
    make -s -C "$SOURCE" -o all install DESTDIR="$PWD/a root"
    make -s -C "$SOURCE" uninstall DESTDIR="$PWD/a root"
    [[ $(find "a root" ! -type d) == "a root/etc/fogbell/fogbell.conf" && $(<"a root/etc/fogbell/fogbell.conf") == mine ]]
}

@test "each command's man page has all of its help, and formats without a warning" {
    export MANPATH=$PREFIX/share/man MANWIDTH=300 LC_ALL=C.UTF-8
    [[ $(commands | wc -l) -ge 12 ]]
    for name in $(commands); do
        man --warnings "fogbell-$name" 2>>warnings | tr -s ' \n' '  ' >page
        "$PREFIX/bin/fogbell" "$name" --help | tr -s ' ' | sed '1d; s/^ //; s/:$//; /^Options$/d' | while read -r line; do
            grep -qF -- "$line" page || { echo "$name lacks: $line" && exit 1; }
        done
    done
    man --warnings fogbell 2>>warnings | grep -F 'fogbell-watch(1)'
    man --warnings 5 fogbell.conf 2>>warnings | grep -F 'enforcer = none'
    diff /dev/null warnings
}

# Each prints what its shell offers at the end of a line.
in_bash() {
    bash -c 'source "$1"; compopt() { :; }; read -ra COMP_WORDS <<<"$2_"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _fogbell fogbell "${COMP_WORDS[-1]%_}" "${COMP_WORDS[-2]}"; printf "%s\n" "${COMPREPLY[@]}"' \
        - "$PREFIX/share/bash-completion/completions/fogbell" "$1"
}

in_fish() {
    # shellcheck disable=SC2016
    HOME=$PWD/home fish -c 'source $argv[1]; complete -C $argv[2]' "$PREFIX/share/fish/vendor_completions.d/fogbell.fish" "$1" | cut -f1
}

# zsh completes only on a terminal.  There the line is completed, and then made a word of echo.
in_zsh() {
    zsh -f -s "$1" <<'END' | tr -d '\r' | sed -n 's/.*<<.* \([^ ]\+\) *>>.*/\1/p'
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'fpath+=$PREFIX/share/zsh/site-functions; autoload compinit; compinit -u -D'
zpty -w shell 'show() { print -r "<""<$BUFFER>"">"; exit }; zle -N show; bindkey "^X" show; print ready""now'
zpty -r shell line '*readynow*'
zpty -wn shell "$1"$'\t\C-x'
zpty -r shell
END
}

@test "bash, fish and zsh complete commands, options, their values and files" {
    touch capture.pcap
    for shell in bash fish zsh; do
        while IFS=: read -r line expected; do
            run -0 "in_$shell" "fogbell $line"
            [[ ${output%=} == "$expected" ]]
        done <<'END'
comp:compare
scan --anonymize-k:--anonymize-key
scan cap:capture.pcap
watch --block nf:nftables
watch -c cap:capture.pcap
train -r sal:salma
blocks rem:remove
END
    done
}
