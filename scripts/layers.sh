#!/usr/bin/env bash
# Checks that each folder of src includes only what the table in docs/architecture.md lets it use: layers.sh [TREE]
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

grep -rnE '^\s*#\s*include\s*["<]' src | awk '
    function allow(user, used,    others, count, i) {
        may[user, used] = 1
        count = split(uses[used], others, ", ")
        for (i = 1; i <= count; i++)
            if (!((user, others[i]) in may))
                allow(user, others[i])
    }

    FILENAME != "-" {
        if (split($0, cells, / *\| */) == 5 && match(cells[2], /^`src\/[a-z]+`$/))
            uses[substr(cells[2], 6, RLENGTH - 6)] = cells[4]
        next
    }

    {
        split($0, path, "[/:]")
        split($0, quoted, "[\"<>]")
        user = path[2]
        used = quoted[2] ~ /\// ? substr(quoted[2], 1, index(quoted[2], "/") - 1) : ""
        if (user in uses)
            allow(user, user)
        if (!(user in uses))
            fault = "docs/architecture.md does not list src/" user
        else if (used == ".." || (used in uses && !((user, used) in may)))
            fault = user " may not use " used
        else
            next
        print $0 ": " fault >"/dev/stderr"
        failed = 1
    }

    END { exit failed }
' docs/architecture.md -
