#!/usr/bin/env bats
# The limits of docs/limits.md.  Sanitizers do not run under a cap on memory, so this is the release build.
load ../support/common

# With 400 MB of address space and 10 s of the processor.
capped() { (ulimit -v 400000 -t 10 && exec "$RELEASE/fogbell" "$@" --threads 1); }

# refused STATUS MESSAGE ARGUMENT...
refused() {
    run "-$1" capped "${@:3}"
    [[ $output == *"$2"* ]]
}

# repeat COUNT TEXT
repeat() { yes "$2" | head -n "$1" | tr -d '\n'; }

# wide COLUMNS PREFIX: that many, and a label.
wide() {
    awk -v n="$1" -v name="$2" 'BEGIN { for (r = 0; r < 9; r++) {
        for (c = 0; c < n; c++) printf "%s,", r ? r * c % 7 : name c
        print r ? r % 2 : "label" } }'
}

zeek_header() { printf '#fields\tts\tid.orig_h\tid.orig_p\tid.resp_h\tproto\tduration\torig_pkts\n'; }

@test "a table's line, columns and classes" {
    refused 1 "limit of 2 MB" inspect <(printf 'a,b\n1,2\n"' && yes 1,2)
    refused 1 "no whole line" train <(tr '\0' x </dev/zero) -o m
    refused 1 "limit of 65536 columns" train <(wide 65536 c) -o m
    refused 1 "limit of 65536 columns" train <(echo @relation r && seq -f '@attribute a%g real' 65537 && echo @data) -o m
    refused 1 "out of memory after" train <(seq -s, -f c%g 1000 && yes "$(repeat 999 1,)x") -o m
    refused 1 "limit of 255 classes" train <(echo a,label && seq -f 1,c%g 256) -o m
}

@test "the widest table takes linear time, also where its names have to be matched" {
    wide 65535 c >lower.csv
    wide 65535 C >upper.csv
    capped train lower.csv upper.csv -r tree -o m
    [[ $(capped predict m upper.csv | wc -l) == 9 ]]
}

@test "a recipe's nesting and grids" {
    wide 2 c >a.csv
    refused 2 "limit of 16" train a.csv -o m -r "$(repeat 20000 'bag(')"
    refused 2 "limit of 64 grids" compare a.csv -r "$(repeat 20000 '{t}')"
    refused 2 "recipes" compare a.csv -r "tree$(repeat 60 '{,}')"
}

@test "a model's size, and a large file that is no model" {
    refused 1 "not a fogbell model" predict /dev/zero a.csv
    cp "$ROOT/models/ports.model" m
    truncate -s 1025M m
    refused 1 "limit of 1073741824 bytes" predict m a.csv
}

@test "a file that unpacks without end" {
    head -c 100M /dev/zero | tr '\0' x | zstd -q >line.zst
    { zeek_header | zstd -q && for _ in {1..1000}; do cat line.zst; done; } >bomb.zst
    refused 1 "limit of 2000 times" scan bomb.zst
    echo text | zstd -q --long=31 >window.zst
    refused 1 "too much memory" scan window.zst
}

@test "a log's long line and deep JSON cost only that line" {
    row() { printf '1772359200\t10.0.0.5\t1\t10.0.0.9\tudp\t0\t1\n'; }
    run -0 capped scan <(zeek_header && head -c 500M /dev/zero | tr '\0' x && echo && repeat 100000 '{"a":' && echo && row)
    [[ $output == *":2: line refused: it is longer than 1 MB"*":3: line refused: it has too many values"*"1 flow"* ]]
}

@test "a log of flows that each claim a year is read in time, and counted in full" {
    { zeek_header && seq -f $'1772359200\t10.0.0.5\t%g\t10.0.0.9\tudp\t31000000\t1000000' 10000; } >a.log
    [[ $(capped flows --json a.log | jq -s 'map(.flow.pkts_toserver) | add') == 10000000000 ]]
}

@test "the configuration's size, lines and lists" {
    refused 1 "limit of 1048576 bytes" watch --check --config <(yes '#')
    refused 1 "longer than 4095 bytes" watch --check --config <(repeat 5000 x)
    refused 1 "at most 64 ranges" watch --check --config <(echo '[sensor]' && seq -f 'home_net = 11.0.%g.0/24' 65)
    refused 1 "at most 64 [policy]" watch --check --config <(seq -f $'[policy p%g]\naction = none' 65)
}
