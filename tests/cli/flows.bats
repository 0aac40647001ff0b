#!/usr/bin/env bats
# fogbell flows, on captures that the tests make.
# shellcheck disable=SC2154  # `run --separate-stderr` sets $stderr.
load ../support/common

C="10.0.0.5 40000"
S="192.0.2.10 80"

exchange() {
    cat <<END
0.00 $C $S S 0 1000 0
0.01 $S $C SA 0 5000 1001
0.02 $C $S A 0 1001 5001
0.03 $C $S PA 100 1001 5001
0.04 $S $C A 0 5001 1101
0.05 $C $S FA 0 1101 5001
0.06 $S $C A 0 5001 1102
0.07 $S $C FA 0 5001 1102
0.08 $C $S A 0 1102 5002
END
}
EXCHANGE="$C $S TCP SF 5 4 100 0"

# One line a flow: client, server, protocol, state, packets each way, payload each way.
summary() {
    fogbell flows --json "$@" >flows.json || return
    jq -r '[.src_ip, .src_port, .dest_ip, .dest_port, .proto, .fogbell.conn_state, .flow.pkts_toserver,
            .flow.pkts_toclient, .fogbell.payload_toserver, .fogbell.payload_toclient] | join(" ")' flows.json
}

# Prints the named columns of the CSV on standard input.
columns() {
    awk -F, -v names="$*" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; n = split(names, name, " "); next }
        { for (i = 1; i <= n; i++) printf "%s%s", name[i] in at ? $at[name[i]] : "?", i < n ? "," : "\n" }'
}

@test "a connection is one flow, with its packets after the first FIN" {
    exchange | craft >a.pcap
    run -0 --separate-stderr fogbell flows --json a.pcap
    [[ $stderr == "9 packets, 1 flow" ]]
    jq -es '. == [{timestamp: "2026-03-01T10:00:00.080000+0000", event_type: "flow", vlan: [],
        src_ip: "10.0.0.5", src_port: 40000, dest_ip: "192.0.2.10", dest_port: 80, proto: "TCP", community_id: $id,
        flow: {pkts_toserver: 5, pkts_toclient: 4, bytes_toserver: 394, bytes_toclient: 240, age: 0,
               start: "2026-03-01T10:00:00.000000+0000", end: "2026-03-01T10:00:00.080000+0000"},
        fogbell: {conn_state: "SF", service: "http", payload_toserver: 100, payload_toclient: 0}}]' \
        --arg id "$(tshark -r a.pcap -c 1 --enable-protocol communityid -T fields -e communityid)" <<<"$output"
}

@test "the CSV has the same flow, with its features" {
    exchange | craft | fogbell flows - >a.csv
    [[ $(columns src_ip src_port dest_ip dest_port proto service conn_state <a.csv) == 10.0.0.5,40000,192.0.2.10,80,TCP,http,SF ]]
    [[ $(columns duration pkts_per_second gap_max gap_mean <a.csv) == 0.08,112.5,0.01,0.01 ]]
    [[ $(columns size_{min,max,mean}_toserver size_std_toclient <a.csv) == 60,154,78.8,0 ]]
    [[ $(columns {syn,fin,rst,psh}_to{server,client} requests <a.csv) == 1,1,1,1,0,0,1,0,1 ]]
    [[ $(awk -F, '{ print NF }' a.csv | uniq) == 52 ]]
}

@test "padding is not data" {
    [[ $(craft <<<"0 $C $S A 0" | summary -) == "$C $S TCP OTH 1 0 0 0" ]]
}

@test "a SYN-ACK stored before its SYN" {
    printf '%s\n' "0.0002 $S $C SA 0 5000 1001" "0.0001 $C $S S 0 1000 0" "0.0003 $C $S A 0 1001 5001" | craft >a.pcap
    [[ $(fogbell flows a.pcap | columns start src_ip conn_state duration gap_min) == \
        2026-03-01T10:00:00.000100+0000,10.0.0.5,S1,0.0002,0.0001 ]]
}

@test "a file that is cut short is read as far as it goes, with one warning" {
    exchange | craft | head -c -10 >cut.pcap
    run -0 --separate-stderr summary cut.pcap
    [[ $output == "$C $S TCP SF 4 4 100 0" ]]
    [[ $(grep -c 'warning: cut.pcap: cut short' <<<"$stderr") == 1 ]]

    exchange | craft | gzip | head -c -4 >cut.gz
    run -0 --separate-stderr summary cut.pcap cut.gz
    [[ $(grep -c 'cut short' <<<"$stderr") == 2 ]]
}

@test "what is no capture, or of an unsupported link, is an error that names it" {
    exchange | craft >good.pcap
    echo "Dear reader" >letter.pcap
    : >empty.pcap
    editcap -F pcap -T wpan good.pcap radio.pcap
    editcap -F pcapng -T wpan good.pcap radio.pcapng
    mkdir folder
    for bad in letter.pcap empty.pcap radio.pcap radio.pcapng folder missing.pcap; do
        run -1 --separate-stderr fogbell flows --json "$bad"
        [[ -z $output && $stderr == *"fogbell: $bad: "* ]]
        run -1 fogbell flows good.pcap "$bad"
    done

    mergecap -w mixed.pcapng good.pcap radio.pcap
    run -0 --separate-stderr summary mixed.pcapng
    [[ $output == "$EXCHANGE" && $stderr == "18 packets, 1 flow, 9 skipped (9 of an unsupported link type)" ]]
}

@test "the flows before damage are printed, and the run fails" {
    { exchange | craft && echo "and then something else"; } >damaged.pcap
    run -1 --separate-stderr fogbell flows --json damaged.pcap
    [[ $(jq .flow.pkts_toserver <<<"$output") == 5 && $stderr == *"damaged.pcap: damaged at byte 802"* ]]

    { printf '%s\n' "0 $C $S udp 5" "9000 $C $S udp 5" | craft && echo "right after a long gap"; } >damaged.pcap
    run -1 --separate-stderr fogbell flows damaged.pcap
    [[ $stderr == "2 packets, 2 flows"*"damaged at byte"* ]]
}

@test "every way of saving the connection gives the same flow" {
    exchange | craft >plain.pcap
    exchange | craft raw >raw.pcap
    exchange | craft cooked >cooked.pcap
    editcap -F pcapng plain.pcap next-generation.pcap
    editcap -F nsecpcap plain.pcap nanoseconds.pcap
    editcap -s 54 plain.pcap headers.pcap
    gzip <plain.pcap >gzip.pcap
    zstd <next-generation.pcap >zstd.pcap
    for file in *.pcap; do
        [[ $(summary "$file") == "$EXCHANGE" ]]
        [[ $(summary - --threads 1 < <(cat "$file")) == "$EXCHANGE" ]]
    done
}

@test "rotated files are one timeline in any order" {
    exchange | head -4 | craft >b.pcap
    exchange | tail -5 | craft raw | gzip >a.pcap.gz
    [[ $(summary a.pcap.gz b.pcap) == "$EXCHANGE" ]]
    [[ $(summary <(cat a.pcap.gz) - <b.pcap) == "$EXCHANGE" ]]
}

@test "a mirror port's copies change only the counts" {
    exchange | awk '{ print; $1 += 0.00002; print }' | craft >a.pcap
    [[ $(summary a.pcap) == "$C $S TCP SF 10 8 200 0" ]]
}

@test "a connection on which the server speaks for hours keeps its client" {
    awk -v c="$C" -v s="192.0.2.10 1883" 'BEGIN {
        print 0, c, s, "S", 0, 0, 0; print 0.01, s, c, "SA", 0, 0, 1; print 0.02, c, s, "A", 0, 1, 1
        for (i = 1; i <= 2000; i++) { print 7 * i, s, c, "PA", 20, 20 * i - 19, 1; print 7 * i + 0.5, c, s, "A", 0, 1, 20 * i + 1 }
    }' | craft | fogbell flows --json - >a.json
    jq -es 'all(.src_ip == "10.0.0.5") and (map(.flow.pkts_toserver) | add) == 2002
        and (map(.flow.pkts_toclient) | add) == 2001' a.json
}

@test "in mid-connection the high port is the client" {
    printf '%s\n' "0 192.0.2.10 443 $C PA 500" "0.01 $C 192.0.2.10 443 A 0" | craft >a.pcap
    [[ $(summary a.pcap) == "$C 192.0.2.10 443 TCP OTH 1 1 0 500" ]]
}

@test "unanswered SYNs are a flow each, with no infinite feature" {
    seq 100 | awk -v c="$C" '{ print $1 / 100, c, "192.0.2.10", $1, "S", 0 }' | craft | fogbell flows - >a.csv
    [[ $(columns conn_state duration pkts_per_second gap_mean size_mean_toclient <a.csv | uniq -c) == *" 100 S0,0,,," ]]
    [[ $(columns recent_to_host recent_to_service recent_from_client <a.csv | tail -1) == 100,1,100 ]]
    run -1 grep -iE ',-?(inf|nan)' a.csv
}

@test "the clock does not follow one packet dated 1970 or 2106" {
    for stray in -1772359200 2522608095; do
        {
            exchange | sed "4a $stray 10.0.0.6 5000 10.0.0.7 6000 udp 1"
            printf '%s 10.0.0.8 5000 10.0.0.9 6000 udp 1\n' 1 4000 4001
        } | craft >a.pcap
        run -0 --separate-stderr summary a.pcap
        grep -x "$EXCHANGE" <<<"$output"
        [[ $stderr == "13 packets, 4 flows, 1 stray time repaired" ]]
    done
}

@test "a full table counts every packet, and threads change nothing" {
    seq 20000 | awk -v s="$S" '{ print $1 / 1000, "10.1." int($1 / 256) "." $1 % 256, 1024 + $1, s, "S", 0 }' | craft >a.pcap
    fogbell flows --table-size 1 --threads 1 a.pcap >one.csv 2>totals
    fogbell flows --table-size 1 --threads 2 a.pcap | cmp - one.csv
    [[ $(columns pkts_toserver <one.csv | uniq -c) == *" 20000 1" ]]
    grep -E '^20,000 packets, 20,000 flows, [0-9,]+ flows ended early' totals
}

@test "a flow that has ended is printed while the pipe is still open" {
    mkfifo in out
    fogbell flows --json in >out &
    exec {from}<out {to}>in
    printf '%s\n' "0 $C $S udp 5" "300 $C 192.0.2.11 80 udp 5" | craft >&"$to"
    read -r -t 60 line <&"$from"
    exec {to}>&-
    cat <&"$from"
    wait $!
    [[ $(jq -r .dest_ip <<<"$line") == 192.0.2.10 ]]
}

@test "a full disk and wrong usage are reported" {
    exchange | craft >a.pcap
    run -1 bash -c 'fogbell flows a.pcap >/dev/full'
    [[ $output == "fogbell: cannot write the output: No space left on device" ]]
    run -2 fogbell flows
    run -2 fogbell flows --community-seed 65536 a.pcap
}
