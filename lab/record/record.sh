#!/usr/bin/env bash
# Records one scenario, as the first process of the empty namespaces that run.sh makes: record.sh DIR NAME
set -euo pipefail
if (($$ != 1)) || [[ $(ip -o link show up) ]]; then
    echo "record.sh: runs only in the namespaces that run.sh makes" >&2
    exit 2
fi
here=$(dirname "$(realpath "$0")")
dir=$1
name=$2
# shellcheck source=lab/record/table.bash
source "$here/table.bash"
# shellcheck source=lab/record/network.bash
source "$here/network.bash"
# shellcheck source=lab/record/servers.bash
source "$here/servers.bash"
# shellcheck source=lab/record/web.bash
source "$here/web.bash"
# shellcheck source=lab/record/clients.bash
source "$here/clients.bash"
# shellcheck source=lab/record/tunnels.bash
source "$here/tunnels.bash"
# shellcheck source=lab/record/arp.bash
source "$here/arp.bash"

readonly SNAP_LENGTH=600 MOST_PACKETS=30000

# Accounts, settings and logs go to memory that only this scenario sees.
make_private_files() {
    local folder
    mount -t tmpfs -o mode=755 tmpfs /run
    for folder in /etc /var/lib /var/log; do
        mkdir -p "/run/upper$folder" "/run/overlay$folder"
        mount -t overlay overlay -o "lowerdir=$folder,upperdir=/run/upper$folder,workdir=/run/overlay$folder" "$folder"
    done
    mkdir /run/lab /run/servers /run/stand-ins
    mount --bind -o ro "$dir/servers" /run/servers
    mount --bind -o ro "$here/stand-ins" /run/stand-ins
    cd /run/lab
    export HOME=/run/lab TERM=vt100 PATH=/run/servers/usr/sbin:/run/servers/usr/bin:$PATH
    LD_LIBRARY_PATH=$(echo /run/servers/usr/lib/*-linux-gnu)
    export LD_LIBRARY_PATH
    rm -f /etc/resolv.conf
    echo 'hosts: files' >/etc/nsswitch.conf
    hostname device
}

start_capture() {
    ip netns exec switch tcpdump -i "$watched" -s "$SNAP_LENGTH" -c "$MOST_PACKETS" -B 16384 --immediate-mode -Z root \
        -w capture.pcap 2>tcpdump.txt &
    capture=$!
    await grep -qs listening tcpdump.txt
}

stop_capture() {
    sleep 1
    kill "$capture" 2>/dev/null || true # It has ended by itself if it reached MOST_PACKETS.
    wait "$capture"
    grep '^0 packets dropped by kernel' tcpdump.txt
}

# The evidence is a least number of matching lines in the programs' output and the decoded capture.
check_evidence() {
    local least pattern found
    read -r least pattern <<<"${scenario[evidence]}"
    tcpdump -nAr capture.pcap >capture.txt
    found=$(cat ./*.log capture.txt | grep -acE -e "$pattern" || true)
    echo "Evidence: $found lines match '$pattern', and $least must"
    ((found >= least))
}

publish() {
    if [[ ${scenario[kind]} == benign ]]; then attacker=- victim=-; fi
    zstd -qf capture.pcap -o "$dir/$name.pcap.zst"
    printf '%s\t%s\t%s\t%s\ttrain\tyes\t%s\tMIT\t%s\n' "$name.pcap.zst" "${scenario[kind]}" "${attacker:-$client}" \
        "${victim:-$server}" "${scenario[tool]}" "set-up: ${scenario[setup]}; command: ${scenario[command]}" \
        >"$dir/rows/$name.tsv"
}

read_scenario "$name"
make_private_files
exec 3>&1 # The command's redirection may still hold when it fails.
trap 'tail -n 30 ./*.log tcpdump.txt >&3' EXIT
make_network
make_account
for word in ${scenario[setup]}; do
    IFS='=' read -r step argument <<<"$word"
    "with_$step" "$argument"
done
start_capture
eval "${scenario[command]}" >command.log 2>&1
stop_capture
check_evidence
publish
