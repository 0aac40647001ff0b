#!/usr/bin/env bats
load ../support/common

@test "includes follow the layers of the architecture" {
    "$ROOT/scripts/layers.sh"
}

@test "the check finds an include that goes up, sideways or around, and a folder that is not listed" {
    mkdir -p docs src/{learn/trees,api,extra}
    cp "$ROOT/docs/architecture.md" docs
    printf '#include %s\n' '"base/error.h"' '<sys/stat.h>' '"detect/detector.h"' '<wire/mqtt.h>' '"../../cli/cli.h"' >src/learn/trees/a.c
    printf '#include %s\n' '"fogbell.h"' '"table/table.h"' '"cli/cli.h"' >src/api/b.c
    echo '#include "base/error.h"' >src/extra/c.c
    run -1 "$ROOT/scripts/layers.sh" .
    diff - <(sort <<<"$output") <<'END'
src/api/b.c:3:#include "cli/cli.h": api may not use cli
src/extra/c.c:1:#include "base/error.h": docs/architecture.md does not list src/extra
src/learn/trees/a.c:3:#include "detect/detector.h": learn may not use detect
src/learn/trees/a.c:4:#include <wire/mqtt.h>: learn may not use wire
src/learn/trees/a.c:5:#include "../../cli/cli.h": learn may not use ..
END
}
