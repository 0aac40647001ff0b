#!/usr/bin/env bats
# fogbell flows on public captures, against what their own projects and tshark make of them.
load ../support/common

setup() {
    need_data
    cd "$BATS_TEST_TMPDIR" || return
    FORMATS=$DATA/formats
    set -o pipefail
}

# Writes flows.json, and prints the packets in its flows and those skipped, added up.
accounted_for() {
    fogbell flows --json "$1" >flows.json 2>totals || return
    local skipped=0
    [[ $(<totals) =~ ([0-9,]+)\ skipped ]] && skipped=${BASH_REMATCH[1]//,/}
    grep -oE '"pkts_to[a-z]+":[0-9]+' flows.json | awk -F: -v sum="$skipped" '{ sum += $2 } END { print sum }'
}

@test "every frame of every sample is in a flow or skipped" {
    checked=0
    while IFS=$'\t' read -r file packets _; do
        [[ $packets == [0-9]* ]] || continue
        echo "$file"
        [[ $(accounted_for "$FORMATS/$file") == "$packets" ]]
        run -1 grep -E 'malformed|unsupported|stray' totals
        checked=$((checked + 1))
    done <"$FORMATS/MANIFEST.tsv"
    ((checked > 60))
}

@test "flows agree with Zeek's logs" {
    for log in "$FORMATS"/link/*.expected.log; do
        echo "$log"
        # Zeek lists a tunnel beside what it carries, and leaves the sizes of a lone packet unset.
        awk -F'\t' '!/^#/ && $8 !~ /vxlan|geneve|gtp/ && $6 != 4789 {
            print $3, $4, $5, $6, $12, $17, $19, $10, $11 }' "$log" | sort >expected
        fogbell flows --json "${log%.expected.log}.pcap" | jq -r 'select(.proto != "ARP")
            | [.src_ip, .src_port, .dest_ip, .dest_port, .fogbell.conn_state, .flow.pkts_toserver, .flow.pkts_toclient]
            + if .flow.pkts_toserver + .flow.pkts_toclient == 1 then ["-", "-"]
              else [.fogbell.payload_toserver, .fogbell.payload_toclient] end | join(" ")' | sort >found
        # Zeek counts whole datagrams, not their fragments.
        [[ $log == *fragmentation* ]] && sed -i 's/ SF 27 41 / SF 28 80 /' expected
        [[ -s expected ]]
        diff expected found
    done
}

@test "Community IDs agree with the specification's baselines" {
    for baseline in deflt:0 seed1:1; do
        jq -r '.[].communityid' "$FORMATS/community-id/baseline_${baseline%:*}.json" | sort -u >expected
        fogbell flows --json --community-seed "${baseline#*:}" "$FORMATS"/community-id/*.pcap |
            jq -r '.community_id // empty' | sort -u | diff expected -
    done
}

@test "pcapng files have the packets that their listings name" {
    for listing in "$FORMATS"/pcapng/*.txt; do
        [[ $(accounted_for "${listing%.txt}.pcapng") == $(awk '/^\t[ES]PB:/ { n += $2 } END { print n }' "$listing") ]]
    done
    fogbell flows "$FORMATS/pcapng/test001_be.pcapng" >expected
    fogbell flows "$FORMATS/pcapng/test001_le.pcapng" | cmp - expected
}

@test "nanosecond times agree with tcpdump's listing" {
    mapfile -t times < <(awk '{ print "@" $2 }' "$FORMATS/pcap/tcp-handshake-nano-tt.out" | date -uf - +%FT%T.%6N%z)
    [[ $(fogbell flows --json "$FORMATS/pcap/tcp-handshake-nano.pcap" | jq -r '.flow.start + .flow.end') == \
        "${times[0]}${times[-1]}" ]]
}

# Both print "protocol sender port receiver port packets bytes payload", for each direction of TCP and UDP.
add_up() {
    awk '$6 { key = $1 " " $2 " " $3 " " $4 " " $5; packets[key] += $6; bytes[key] += $7; payload[key] += $8 }
        END { for (key in packets) print key, packets[key], bytes[key], payload[key] }' | sort
}

by_fogbell() {
    fogbell flows --json "$1" | jq -r 'select(.proto == "TCP" or .proto == "UDP")
        | [.proto, .src_ip, .src_port, .dest_ip, .dest_port, .flow.pkts_toserver, .flow.bytes_toserver, .fogbell.payload_toserver],
          [.proto, .dest_ip, .dest_port, .src_ip, .src_port, .flow.pkts_toclient, .flow.bytes_toclient, .fogbell.payload_toclient]
        | join(" ")' | add_up
}

by_tshark() {
    tshark -nr "$1" -o tcp.desegment_tcp_streams:FALSE -o tcp.analyze_sequence_numbers:FALSE \
        -Y '(tcp or udp) and not icmp and not icmpv6' -T fields -E occurrence=f -e frame.len -e ip.src -e ipv6.src \
        -e ip.dst -e ipv6.dst -e tcp.srcport -e udp.srcport -e tcp.dstport -e udp.dstport -e tcp.len -e udp.length |
        awk -F'\t' '{ print $6 == "" ? "UDP" : "TCP", $2 $3, $6 $7, $4 $5, $8 $9, 1, $1, $6 == "" ? $11 - 8 : $10 }' | add_up
}

# These have no tunnels or fragments, which tshark reports in other terms.
@test "packets, bytes and payload of each flow agree with tshark" {
    zstd -dcf "$DATA"/traffic/benign/iot-kasa/kasa-operation.pcap.zst >1.part
    zstd -dcf "$DATA"/traffic/benign/iot-ndpi/alexa-app.pcapng.zst >2.part
    zstd -dcf "$DATA"/traffic/benign/desktop-ndpi/reddit.pcap.zst >3.part
    zstd -dcf "$DATA"/traffic/attack/scan/pcaphunt_ps-tcp_syn.pcap.zst >4.part
    zstd -dcf "$FORMATS"/link/sll.pcap.zst >5.part
    mergecap -w all.pcapng ./*.part "$FORMATS"/link/{mixed-vlan-mpls,nflog-http,pppoe,q-in-q,radiotap,raw_packets,wlanmon}.pcap \
        "$FORMATS"/link/LINKTYPE_*.pcap "$FORMATS"/pcap/*.pcap "$FORMATS"/pcapng/*interface*.pcapng
    by_tshark all.pcapng >expected
    (($(wc -l <expected) > 1000))
    by_fogbell all.pcapng | diff expected -
}

@test "every frame of the training captures is in a flow or skipped" {
    while read -r file; do
        zstd -dcf "$DATA/traffic/$file" >"${file//\//-}.part"
    done < <(awk -F'\t' '$5 == "train" && $1 ~ /\.pcap/ { print $1 }' "$DATA/traffic/MANIFEST.tsv")
    capinfos -TrMc ./*.part >counts
    (($(wc -l <counts) > 100))
    while IFS=$'\t' read -r file packets; do
        echo "$file"
        [[ $(accounted_for "$file") == "$packets" ]]
    done <counts
}

@test "a real capture with every packet mirrored has the same flows and states" {
    zstd -dcf "$DATA"/traffic/benign/iot-ndpi/alexa-app.pcapng.zst >once.pcap
    editcap -t 0.00002 once.pcap later.pcap
    states() {
        fogbell flows --json "$@" | jq -c '[.src_ip, .src_port, .dest_ip, .dest_port, .proto, .fogbell.conn_state]' | sort
    }
    states once.pcap >expected
    states once.pcap later.pcap | diff expected -
}
