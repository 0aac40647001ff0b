# For tests of what is installed.  SOURCE names another tree than this one to take it from.
: "${SOURCE:=$ROOT}"
PACKAGES=$SOURCE/build
unset MAKEFLAGS DESTDIR LIBDIR

# need_package PATTERN TARGET: sets PACKAGE.
need_package() {
    PACKAGE=$(find "$PACKAGES" -maxdepth 1 -name "$1")
    [[ $PACKAGE ]] || unmet "no $1 in $PACKAGES: needs 'make $2'"
}

# finds_the_demo PROGRAM...
finds_the_demo() {
    "$PACKAGES/fogbell-lab" scene demo >demo.pcap
    [[ $("$@" scan --json - <demo.pcap | jq -r .fogbell.kind | xargs) == "scan brute-force flood" ]]
}

# A copy of this system, with its own processes and no way out to a network.  What is written there goes with it.
# It needs network.bash.
make_scratch_system() {
    need_root
    mkdir scratch
    # shellcheck disable=SC2016
    unshare --mount --net --pid --fork --kill-child sh -ec 'mount -t tmpfs none scratch; cd scratch
        mkdir changes work root; mount -t overlay -o lowerdir=/,upperdir=changes,workdir=work overlay root
        mount --rbind /dev root/dev; mount -t proc none root/proc
        mount -t tmpfs none root/run; mount -t tmpfs none root/tmp
        mkdir root/tmp/build; mount --bind -o ro "$1" root/tmp/build; cp "$2" root/tmp
        ip link set lo up; ip link add eth0 up type veth peer name far
        touch ../ready; exec sleep 600' - "$PACKAGES" "$ROOT/tests/support/stand-ins.bash" 3>&- &
    SCRATCH=$!
    disown
    await test -e ready
    # Containers leave man pages out, and indexing them all is slow.
    inside sh -c 'rm -f /etc/dpkg/dpkg.cfg.d/* /var/lib/man-db/auto-update'
}

inside() {
    nsenter --target "$(pgrep -P "$SCRATCH")" --mount --net --pid chroot "$BATS_TEST_TMPDIR/scratch/root" \
        env -C /tmp PATH=/usr/sbin:/usr/bin:/sbin:/bin TMPDIR=/tmp "$@"
}

remove_scratch_system() { [[ -z ${SCRATCH:-} ]] || kill -KILL "$SCRATCH"; }
