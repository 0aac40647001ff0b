# Installing these packages would start a service, now or at the next boot, so they are only unpacked.
readonly SERVER_PACKAGES=(openssh-server inetutils-telnetd vsftpd lighttpd lighttpd-mod-openssl mosquitto snmpd
    redis-server popa3d chrony iperf3 iodine dns2tcp ptunnel ptunnel-ng)

# Unpacks them into the given folder, with those of their dependencies that the machine lacks.
unpack_servers() {
    local root=$1 package
    [[ ! -d $root ]] || return 0
    echo "Unpacking Debian packages into $root: ${SERVER_PACKAGES[*]}" >&2
    mkdir -p "$root.new/debs/partial"
    apt-get install -qq --download-only --reinstall --no-install-recommends -o Debug::NoLocking=1 \
        -o Dir::Cache::archives="$root.new/debs" "${SERVER_PACKAGES[@]}"
    for package in "$root.new"/debs/*.deb; do dpkg-deb -x "$package" "$root.new"; done
    rm -r "$root.new/debs"
    mv "$root.new" "$root"
}
