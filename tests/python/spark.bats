#!/usr/bin/env bats
load ../support/common
load ../support/spark

@test "the jobs, on a standalone master with two workers" {
    need_python
    need_data
    DATA=$DATA isolated "${PYTEST[@]}" "$BATS_TEST_DIRNAME/test_spark.py"
}

@test "the launcher runs in local mode, and prints only what the program would" {
    need_python
    "$RELEASE/fogbell-lab" scene demo >demo.pcap
    isolated fogbell-spark scan demo.pcap >printed
    "$RELEASE/fogbell" scan demo.pcap | diff - printed
}

@test "help and mistakes of usage need no Java" {
    need_python
    JAVA_HOME=/nowhere run -0 "$RELEASE/fogbell-spark" train --help
    [[ $output == *--false-alarms*--voters*--master* ]]
    JAVA_HOME=/nowhere run -2 "$RELEASE/fogbell-spark" train t.csv --master local
    [[ $output == *"name the model file with -o"* ]]
    run -2 "$RELEASE/fogbell-spark" watch
}
