#!/usr/bin/env bats
# The release gives the same results on every processor.  qemu plays those that this machine is not, which runs the
# NEON, AVX2 and SSE2 versions of each vector loop.
load ../support/common
export OMP_WAIT_POLICY=passive

native() { "$RELEASE/fogbell" "$@"; }
arm64() { qemu-aarch64 -L "$RELEASE/arm64-root" "$RELEASE/arm64/fogbell" "$@"; }
avx2() { qemu-x86_64 -cpu max,-avx512f "$RELEASE/fogbell" "$@"; }
sse2() { qemu-x86_64 -cpu qemu64 "$RELEASE/fogbell" "$@"; }

setup() {
    [[ $(uname -m) == x86_64 ]] || skip "compares with an x86-64 release"
    [[ -x $RELEASE/arm64/fogbell ]] || unmet "needs 'make arm64'"
    cd "$BATS_TEST_TMPDIR" || return
    # Ten noisy classes, from numbers, a category of two windows, and missing cells.
    awk 'BEGIN {
        srand(1)
        print "size,rate,noise,service,label"
        for (i = 0; i < 1300; i++) {
            size = int(rand() * 1500); rate = rand() * 200 - 100; service = int(rand() * 40)
            printf "%d,%s,%g,s%d,c%d\n", size, i % 11 ? rate : "", exp(rand() * 30), service,
                int(size / 400 + (rate > 0) * 4 + service % 3 + rand() * 1.3) % 10
        } }' >t.csv
}

@test "trees are grown and scored to the same bits" {
    for recipe in 'boost(rounds=12)' 'forest(trees=4)' 'gainratio(3) | c45'; do
        native train t.csv -o native.model -r "$recipe"
        native predict native.model t.csv --probabilities >native.csv
        for processor in arm64 avx2 sse2; do
            $processor train t.csv -o other.model -r "$recipe"
            cmp native.model other.model
            $processor predict native.model t.csv --probabilities | cmp - native.csv
        done
    done
}

@test "nets and steps that were trained here give the same probabilities wherever multiply-add is fused" {
    head -100 t.csv >few.csv
    native train t.csv -o m -r 'vote(quantile | logistic, zscore | mlp(epochs=2), log | elm(hidden=40), minmax | knn,
        xception(width=16, epochs=1), bilstm(layers=1, hidden=8, epochs=1), qidi | rmml(epochs=1))'
    native predict m few.csv --probabilities >native.csv
    arm64 predict m few.csv --probabilities | cmp - native.csv
    avx2 predict m few.csv --probabilities | cmp - native.csv
    sse2 predict m few.csv --probabilities | paste -d, - native.csv |
        awk -F, 'NR > 1 { for (k = 2; k <= NF / 2; k++) far += ($k - $(k + NF / 2)) ^ 2 > 1e-8 } END { exit far || NR != 100 }'
}

@test "the built-in models raise the same incidents, from the same flows" {
    "$RELEASE/fogbell-lab" scene demo >demo.pcap
    native scan --json demo.pcap | jq -c 'del(.fogbell.id)' >incidents
    native flows demo.pcap >flows.csv
    [[ $(wc -l <incidents) -ge 3 ]]
    for processor in arm64 avx2 sse2; do
        $processor scan --json demo.pcap | jq -c 'del(.fogbell.id)' | cmp - incidents
        $processor flows demo.pcap | cmp - flows.csv
    done
}
