# ARP spoofing, and the honest set-ups that resemble it.
# shellcheck disable=SC2034,SC2154

mac_of() { on "$1" cat "/sys/class/net/$2/address"; }

# The server talks through its gateway to a remote host, from the start of the capture.
talk() {
    join remote wan 30
    on server ip neighbour flush all
    on server ping -qc 60 -i .5 10.77.1.30 >talk.log &
    sleep 4
}

# spoof SECONDS COMMAND...: prints "poisoned" once the server takes the client for its gateway.
spoof() {
    attacker=$(mac_of client eth0) victim=$server,$gateway
    sysctl -qw net.ipv4.ip_forward=1 net.ipv4.conf.{all,eth0}.send_redirects=0
    talk
    during "$@" &
    await is_poisoned
    echo poisoned
    wait $!
}

is_poisoned() { [[ $(ip -n server neighbour show "$gateway") == *"$attacker"* ]]; }

# fail_over COUNT PAUSE FLAG: a shared address moves between two hosts, which announce it with arping's -U or -A.
fail_over() {
    local round hosts=(server standby) shared=10.77.2.100
    join standby lan 21
    ping -qc $(($1 * ($2 + 2) * 2)) -i .5 "$shared" &
    for ((round = 0; round < $1; round++)); do
        ip -n "${hosts[round % 2]}" address add "$shared/24" dev eth0
        on "${hosts[round % 2]}" arping "$3" -c 3 -I eth0 "$shared"
        sleep "$2"
        ip -n "${hosts[round % 2]}" address delete "$shared/24" dev eth0
    done
}

# The client takes the remote hosts .30 to .37 for neighbours, and the gateway answers for them.
with_proxy_arp() {
    local number
    join remote wan 30
    for number in {31..37}; do ip -n remote address add "10.77.1.$number/24" dev eth0; done
    on gateway sysctl -qw net.ipv4.conf.lan.proxy_arp=1
    ip route add 10.77.1.0/24 dev eth0
}

with_second_address() { ip -n server address add 10.77.2.21/24 dev eth0; }

# Linux answers for either address on both interfaces, so two MACs claim each.
with_second_interface() {
    plug server eth1 lan 21
    on server sysctl -qw net.ipv4.conf.{all,eth0,eth1}.rp_filter=0
}

# ping_afresh ADDRESS...: asks for their MACs again first.
ping_afresh() {
    ip neighbour flush all
    fping -c 2 -p 300 "$@"
}
