# Ways to assert, for the suites and for the scripts that share their helpers.

# await COMMAND...: tries it for up to 20 s.
await() {
    local end=$((SECONDS + 20))
    until "$@"; do
        if ((SECONDS > end)); then
            echo "Gave up waiting for: $*" >&2
            return 1
        fi
        sleep .05
    done
}

# A plain `!` does not fail a test.
not() { ! "$@"; }

# holds JQ_ARGUMENT...: a plain `jq -e` of version 1.6 succeeds when it has no input.
holds() {
    local result
    result=$(jq -e "$@") && [[ $result ]]
}
