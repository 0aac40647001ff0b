# For tests of what is installed.  SOURCE is the tree that built it, and PACKAGES the folder of its packages.
: "${SOURCE:=$ROOT}" "${PACKAGES:=$RELEASE}"
unset MAKEFLAGS DESTDIR LIBDIR

# need_package PATTERN TARGET: sets PACKAGE.
need_package() {
    PACKAGE=$(find "$PACKAGES" -maxdepth 1 -name "$1")
    [[ $PACKAGE ]] && return
    [[ -z ${CI:-} ]] && skip "needs 'make $2'"
    echo "no $1 in $PACKAGES" >&2
    return 1
}

# finds_the_demo PROGRAM...
finds_the_demo() {
    "$RELEASE/fogbell-lab" scene demo >demo.pcap
    [[ $("$@" scan --json - <demo.pcap | jq -r .fogbell.kind | xargs) == "scan brute-force flood" ]]
}
