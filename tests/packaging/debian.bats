#!/usr/bin/env bats
load ../support/common
load ../support/network
load ../support/packages
load ../support/servers

teardown() {
    remove_hosts
    remove_scratch_system
}

@test "the package installs without starting anything, runs as its own user, upgrades and purges" {
    need_package 'fogbell_*.deb' deb
    make_scratch_system
    inside tee /tmp/fogbell.deb <"$PACKAGE" >/dev/null
    inside dpkg -i /tmp/fogbell.deb
    [[ -z $(inside dpkg --verify fogbell) && $(inside id -u fogbell) -lt 1000 ]]
    [[ -z $(inside find /etc/systemd -name 'fogbell*') && $(inside stat -c '%a %U %G' /etc/fogbell/fogbell.conf) == '640 root fogbell' ]]
    inside systemd-analyze verify /lib/systemd/system/fogbell{,-console}.service
    inside man -w fogbell-scan fogbell.conf
    finds_the_demo inside fogbell
    # shellcheck disable=SC2016
    inside sh -c 'cd /tmp && cc /usr/share/doc/fogbell/examples/embed.c $(pkg-config --cflags --libs fogbell) && ./a.out' |
        grep -cF '"kind":"scan"'

    inside sed -i 's/^#interface = .*/interface = lo/' /etc/fogbell/fogbell.conf
    inside bash -ec 'source /tmp/stand-ins.bash; systemctl enable --now fogbell' 3>&-
    inside grep 'watching lo; recording blocks, not enforcing them' /tmp/service.log
    [[ $(inside stat -c %U /var/lib/fogbell/incidents.db) == fogbell ]]
    # What the console's service needs as that user.
    inside setpriv --reuid fogbell --regid fogbell --init-groups fogbell blocks -c /etc/fogbell/fogbell.conf --state /var/lib/fogbell 2>&1 |
        diff - <(printf '%s\n' 'No blocks.' 'Blocks are only recorded: the sensor enforces them when it runs with --block.')

    inside dpkg -i /tmp/fogbell.deb
    inside grep -x 'interface = lo' /etc/fogbell/fogbell.conf
    inside dpkg --purge fogbell
    inside test ! -e /usr/bin/fogbell -a ! -e /etc/fogbell -a -s /var/lib/fogbell/incidents.db
    not inside dpkg-statoverride --list /etc/fogbell/fogbell.conf
}

@test "the package depends on the libraries that are loaded on first use, and credits what it holds" {
    need_package 'fogbell_*.deb' deb
    dpkg-deb -f "$PACKAGE" Depends >depends
    for name in libjansson4 libgomp1 libpcap0.8 libsqlite3-0 libmosquitto1 libsodium23 libssl3 libcurl4 libmicrohttpd12; do
        grep -w "$name" depends
    done
    dpkg-deb -f "$PACKAGE" Recommends | grep -w nftables | grep -w libopenblas0
    dpkg-deb -x "$PACKAGE" root
    for name in Chart.js IEEE inih jsmn xxHash; do grep "$name" root/usr/share/doc/fogbell/copyright; done
}

@test "the gateway's package has no console and needs no BLAS; under qemu it scans, and reports over MQTT" {
    need_package 'fogbell-sensor_*_arm64.deb' deb-arm64
    dpkg-deb -f "$PACKAGE" Depends Recommends >needs
    grep -w libmosquitto1 needs
    run -1 grep -E 'blas|dnnl' needs
    dpkg-deb -x "$PACKAGE" root
    local sensor=(qemu-aarch64 -L "$PACKAGES/arm64-root" root/usr/bin/fogbell)
    run -2 "${sensor[@]}" console
    [[ -e root/usr/share/man/man1/fogbell-watch.1.gz && ! -e root/usr/share/man/man1/fogbell-console.1.gz ]]
    [[ $(ls root/lib/systemd/system) == fogbell.service ]]
    finds_the_demo "${sensor[@]}"

    need_root
    need_servers
    make_hosts gateway
    start_on gateway mosquitto -v &>broker.log
    await listens gateway 1883
    printf '[sensor]\nname = gw-07\n[output city]\nto = mqtt://127.0.0.1\n' >gateway.conf
    on gateway "${sensor[@]}" watch --test-alert -c gateway.conf
    await grep "Received PUBLISH.*fogbell/gw-07/alert" broker.log
}
