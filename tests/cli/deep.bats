#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr.
load ../support/common
export OMP_WAIT_POLICY=passive

# Prints rows sorted by class, some with a blank cell.
table() {
    awk -v rows="$1" 'BEGIN {
        print "size,gap,noise,proto,label"
        for (i = 0; i < rows; i++) {
            dos = i >= rows / 2
            printf "%d,%s,%d,%s,%s\n", i * 37 % 500 + 400 * dos, i % 7 ? i * 13 % 90 * (2 - dos) : "", i * i % 17,
                i % 3 ? "tcp" : "udp", dos ? "dos" : "normal"
        }
    }'
}

@test "shuffling the rows changes no prediction of sdem or cyborg" {
    table 40 >train.csv
    table 1100 >test.csv
    (head -1 test.csv && tail -n +2 test.csv | shuf --random-source test.csv) >shuffled.csv
    for recipe in 'vote(xception(epochs=1), bilstm(layers=3, epochs=1))' cyborg; do
        "$RELEASE/fogbell" train train.csv -o m -r "$recipe"
        for rows in test shuffled; do
            "$RELEASE/fogbell" predict m $rows.csv --probabilities | paste -d, $rows.csv - | sort >$rows.out
        done
        cmp test.out shuffled.out
        (($(awk -F, '$5 == $6' test.out | wc -l) > 800))
    done
}

@test "cyborg reports its map, its search and its training" {
    table 300 >train.csv
    "$RELEASE/fogbell" train train.csv -o m -r 'qidi | csom | rmml(epochs=1, validation=0.4)' --json --report r.html >out
    holds '[.findings[] | select(.values | length >= 5) | .measure] ==
        ["quantisation error", "R²", "best cost", "mean cost", "training loss", "validation loss"]' out
    holds '.findings[0].values | last < first' out
    grep -q 'quantisation error' r.html
    fogbell select train.csv -r 'qidi(3) | csom(max=1, rounds=2)' --json | holds '.features == ["size"]'
}

@test "one compare runs a grid of layers by units" {
    table 200 >train.csv
    "$RELEASE/fogbell" compare train.csv --split 0.3 -r 'bilstm(layers={1,2}, hidden={8,16})' --json >out
    holds '(.results | length) == 4 and all(.results[]; .accuracy > 0.7)' out
}

@test "an interrupt keeps the best model so far, and says so" {
    table 200 >train.csv
    "$RELEASE/fogbell" train train.csv -o m -r 'vote(xception(width=16, epochs=100000), bilstm)' --json >out 2>err &
    # Training has begun once the process catches SIGTERM, which is bit 14 of the mask.
    until (($(awk '/SigCgt/ { print "0x" $2 }' /proc/$!/status) >> 14 & 1)); do sleep 0.05; done
    # Then it gets some processor time, however busy the machine is.
    ticks() { awk '{ print $14 }' /proc/$!/stat; }
    enough=$(($(ticks) + 150))
    until (($(ticks) >= enough)); do sleep 0.05; done
    kill -INT $!
    wait $!
    grep -q 'xception: interrupted in round .* keeping the best model so far' err
    grep -q 'keeping 1 of 2 members' err
    holds .interrupted out
    fogbell eval m train.csv --json | holds '.accuracy > 0.8'
}
