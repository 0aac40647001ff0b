#!/usr/bin/env bats
load ../support/common
load ../support/spark

@test "the classifier, models and flows" {
    need_python
    PATH=$RELEASE:$PATH "${PYTEST[@]}" "$BATS_TEST_DIRNAME/test_package.py"
}

@test "the cluster's jobs, on a plain engine and under the sanitizers" {
    need_python
    local library
    library=$(dirname "$(command -v fogbell)")/libfogbell.so
    # The interpreter keeps much until it ends, so leaks cannot be checked here.
    PATH=$RELEASE:$PATH FOGBELL_LIBRARY=$library ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 \
        LD_PRELOAD=$(cc -print-file-name=libasan.so):$(cc -print-file-name=libstdc++.so) \
        "${PYTEST[@]}" "$BATS_TEST_DIRNAME/test_jobs.py"
}
