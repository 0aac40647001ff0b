# DNS and ICMP tunnels from the client to the server.  Each `open_` function leaves `far_end` leading to port 22 through it.
# shellcheck disable=SC2154

readonly DOMAIN=t.relay.example
nameserver=

# Queries go by way of the gateway's resolver.  Needs `routed`, so that only the client's side is captured.
with_resolver() {
    serve_on gateway 53 dnsmasq -d -C /dev/null --no-resolv --no-hosts --server="/$DOMAIN/$server"
    # shellcheck disable=SC2034
    nameserver=$gateway victim=$gateway
}

# open_iodine OPTION...
open_iodine() {
    serve 53 iodined -fc -P "$PASSWORD" 10.77.9.1/24 "$DOMAIN"
    iodine -fr -P "$PASSWORD" "$@" "${nameserver:-$server}" "$DOMAIN" >iodine.log 2>&1 &
    await grep -qs 'setup complete' iodine.log
    far_end=(10.77.9.1)
}

# open_dns2tcp TYPE
open_dns2tcp() {
    printf '%s\n' 'listen = 0.0.0.0' 'port = 53' "domain = $DOMAIN" "key = $PASSWORD" 'resources = ssh:127.0.0.1:22' >dns2tcpd.conf
    serve 53 dns2tcpd -F -f dns2tcpd.conf
    forward dns2tcpc -z "$DOMAIN" -k "$PASSWORD" -T "$1" -r ssh -l 2200 "${nameserver:-$server}"
}

open_ptunnel() {
    on server ptunnel >ptunnel.log 2>&1 &
    forward ptunnel -p "$server" -lp 2200 -da 127.0.0.1 -dp 22
}

open_ptunnel_ng() {
    on server ptunnel-ng >ptunnel.log 2>&1 &
    forward ptunnel-ng "-p$server" -l2200 -r127.0.0.1 -R22
}

# The kernel leaves echo requests to the tunnel's server, rather than answering them too.
with_no_echo() { on server sysctl -qw net.ipv4.icmp_echo_ignore_all=1; }

forward() {
    sleep 1
    serve_on client 2200 "$@"
    far_end=(-p 2200 127.0.0.1)
}

through() { timeout 60 ssh -F ssh.conf "${far_end[@]}" "$@"; }

# What a tunnel carries.  Each prints "carried 42" from the far end.
readonly PROOF="echo carried \$((6 * 7))"

idle() { through "sleep 25; $PROOF"; }

upload() { head -c "$1" /dev/urandom | through "cat >/dev/null; $PROOF"; }

download() { through "head -c $1 /dev/urandom; $PROOF >&2" >/dev/null; }

interact() {
    local line key
    for line in id 'ls -l /usr' 'uname -a' 'ls /usr/sbin' date 'ip address' "$PROOF" exit; do
        sleep "1.$((RANDOM % 10))"
        for ((key = 0; key < ${#line}; key++)); do
            printf %s "${line:key:1}"
            sleep "0.$((RANDOM % 2))$((RANDOM % 5 + 5))"
        done
        echo
    done | through -tt
}
