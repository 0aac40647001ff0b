# Servers, as set-up words.  Each has one account: admin, with the password below.

readonly PASSWORD=lantern7

# A cheap hash, since most scenarios check it many times.
make_account() {
    mkdir /run/home
    useradd -lN -d /run/home -s /bin/sh -p "$(openssl passwd -1 "$PASSWORD")" admin
    chown admin /run/home
}

add_system_user() { id "$1" &>/dev/null || useradd -lrN "$1"; }

# make_files FOLDER: 40 files of up to 40 kB.
make_files() {
    local number
    mkdir -p "$1"
    for number in {1..40}; do head -c $((RANDOM * 40000 / 32768)) /dev/urandom >"$1/$number.bin"; done
}

# listens HOST PORT
listens() { [[ $(on "$1" ss -Hlntu "sport = $2") ]]; }

# serve_on HOST PORT COMMAND...
serve_on() {
    on "$1" "${@:3}" >>"$1-$2.log" 2>&1 &
    await listens "$1" "$2"
}

serve() { serve_on server "$@"; }

# Runs a program for each connection, as inetd does.
serve_each() { serve "$1" socat "TCP6-LISTEN:$1,fork,reuseaddr,backlog=128" "EXEC:$2,nofork"; }

make_ssh_key() {
    ssh-keygen -qt ed25519 -N '' -f key
    install -Dm 644 key.pub /run/home/.ssh/authorized_keys
    printf '%s\n' 'User admin' 'StrictHostKeyChecking no' 'UserKnownHostsFile /dev/null' 'IdentityFile /run/lab/key' \
        'LogLevel error' >ssh.conf
}

# openssh[=PORT], with Debian's settings.
with_openssh() {
    add_system_user sshd
    mkdir /run/sshd
    make_ssh_key
    ssh-keygen -qt ed25519 -N '' -f host-ed25519
    ssh-keygen -qt ecdsa -N '' -f host-ecdsa
    ssh-keygen -qt rsa -b 2048 -N '' -f host-rsa
    serve "${1:-22}" /run/servers/usr/sbin/sshd -De -f /dev/null -p "${1:-22}" -o UsePAM=yes \
        -o KbdInteractiveAuthentication=no -o 'Subsystem sftp internal-sftp' \
        -h "$PWD/host-ed25519" -h "$PWD/host-ecdsa" -h "$PWD/host-rsa"
}

# dropbear[=PORT]
with_dropbear() {
    make_ssh_key
    dropbearkey -t ecdsa -f host-ecdsa >/dev/null
    dropbearkey -t rsa -f host-rsa >/dev/null
    serve "${1:-22}" dropbear -FE -p "${1:-22}" -r host-ecdsa -r host-rsa
}

with_telnetd() { serve_each 23 'telnetd -h'; }

# telnetd_busybox[=PORT], with the login program of small devices.
with_telnetd_busybox() {
    ln -s "$(command -v busybox)" login
    serve_each "${1:-23}" "telnetd -h -E $PWD/login"
}

with_ftp() {
    mkdir -p /run/vsftpd/empty
    make_files /run/home/files
    printf '%s\n' listen_ipv6=YES listen=NO local_enable=YES anonymous_enable=NO pam_service_name=other \
        seccomp_sandbox=NO isolate=NO isolate_network=NO >vsftpd.conf
    serve 21 vsftpd vsftpd.conf
}

with_pop3() {
    add_system_user popa3d
    mkdir -p /var/lib/popa3d
    serve_each 110 popa3d
}

make_certificate() {
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=device -days 2 -keyout tls.key -out tls.crt 2>/dev/null
}

with_mqtt() {
    mosquitto_passwd -c -b mqtt.users admin "$PASSWORD"
    printf '%s\n' 'user root' 'listener 1883' "password_file $PWD/mqtt.users" >mosquitto.conf
    serve 1883 mosquitto -c mosquitto.conf
}

with_snmp() {
    echo "rocommunity $PASSWORD" >snmpd.conf
    serve 161 env MIBS= snmpd -f -Lo -C -c snmpd.conf udp:161
}

with_redis() {
    ln -s "$(command -v redis-check-rdb)" redis-server # One program, which acts by its name.
    serve 6379 ./redis-server --requirepass "$PASSWORD" --save ''
}

with_rtsp() { serve_each 554 "/run/stand-ins/rtsp.sh $PASSWORD"; }

with_modbus() { serve_each 502 /run/stand-ins/modbus.sh; }

with_iperf() { serve 5201 iperf3 -s; }

# -x leaves the clock alone.
with_ntp() { serve 123 chronyd -xd -u root 'local stratum 3' allow 'cmdport 0'; }

with_dns() {
    local text
    text=$(printf '%0200d' 0)
    serve 53 dnsmasq -d -C /dev/null --no-resolv --no-hosts --address=/example/10.77.2.80 --address=/example/fd77:2::80 \
        --local=/test/ --local=/in-addr.arpa/ --local=/ip6.arpa/ --synth-domain=city.test,10.77.2.0/24,lamp- \
        --txt-record="big.test,$text,$text,$text,$text,$text" --srv-host=_mqtt._tcp.city.test,broker.city.test,1883 \
        --ptr-record=_services._dns-sd._udp.city.test,_mqtt._tcp.city.test
}
