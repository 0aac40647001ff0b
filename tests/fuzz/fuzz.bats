#!/usr/bin/env bats
load ../support/common

@test "every fuzz target survives its seeds and a second of search" {
    SEED=1 "$ROOT/scripts/fuzz.sh" 1
}
