#!/usr/bin/env bats
# Each package with nothing but its dependencies.  Fetching those takes long, so only 'make test-packages' runs this.
load ../support/common
load ../support/packages

# unpack_alone ARCHITECTURE PATTERN: PACKAGE and what it depends on, in the folder root.  LIBRARIES are those that it
# names, but for those that match.  The loader prints a line for each that it cannot preload.
unpack_alone() {
    dpkg-deb -f "$PACKAGE" Depends | sed 's/ ([^)]*)//g; s/, /\n/g' >depends
    "$ROOT/scripts/unpack.sh" "$PWD/depends" root "$1"
    dpkg-deb -x "$PACKAGE" root
    LIBRARIES=$(grep -aoP 'lib[\w+-]+\.so\.[\d.]+(?=\x00)' root/usr/bin/fogbell | grep -vE "$2" | sort -u | xargs)
}

@test "the package needs nothing but what it depends on" {
    need_package 'fogbell_*.deb' deb
    need_root
    unpack_alone "$(dpkg --print-architecture)" blas
    printf '%s\n' "$LIBRARIES" >root/etc/ld.so.preload
    run -0 chroot root /usr/bin/fogbell --version
    [[ ${#lines[@]} == 1 ]]
    finds_the_demo chroot root /usr/bin/fogbell
}

@test "so does the gateway's" {
    need_package 'fogbell-sensor_*_arm64.deb' deb-arm64
    unpack_alone arm64 'blas|curl|httpd'
    run -0 qemu-aarch64 -L root -E "LD_PRELOAD=$LIBRARIES" root/usr/bin/fogbell --version
    [[ ${#lines[@]} == 1 ]]
    finds_the_demo qemu-aarch64 -L root root/usr/bin/fogbell
}
