#!/usr/bin/env bats
# What the manual names must exist.  Each test lists what does not.
load ../support/common

setup() {
    cd "$ROOT" || return
    PAGES=(README.md CHANGELOG.md docs/*.md)
}

@test "the reference of commands is the program's help; if not, run 'make manual'" {
    packaging/help/describe.sh markdown "$RELEASE/fogbell" | diff docs/commands.md -
}

@test "links lead to files and headings" {
    local targets=$BATS_TEST_TMPDIR/targets
    awk '/^#+ / { sub(/^#+ /, ""); gsub(/[^A-Za-z0-9_ -]/, ""); gsub(/ /, "-"); print FILENAME "#" tolower($0) }' "${PAGES[@]}" >"$targets"
    find LICENSE docs examples include packaging -type f >>"$targets"
    # Each link as a path from the root.
    grep -oP '\]\(\K(?!https?:)[^)]+' "${PAGES[@]}" |
        sed -E 's|:#|#|; s|^docs/[^:]*:\.\./||; s|^docs/[^:]*:|docs/|; s|^[^:]*:||' >"$targets.wanted"
    [[ $(wc -l <"$targets.wanted") -gt 200 ]]
    run -1 grep -vxFf "$targets" "$targets.wanted"
}

@test "the README's table has every page" {
    diff /dev/null <(for page in docs/*.md; do grep -q "^|.*($page)" README.md || echo "$page"; done)
}

# shellcheck disable=SC2016
@test "paths, targets of make and options are real" {
    local word name
    diff /dev/null <(grep -ohP '`\K(src|lab|bench|tests|scripts|packaging|include|examples|spark)/[\w./-]+(?=[` ])' "${PAGES[@]}" |
        grep -vx src/learn/prior.c | sort -u | while read -r word; do [[ -e $word ]] || echo "$word"; done)
    diff /dev/null <(grep -ohP '(^|`|sudo )make \K[a-z][a-z0-9-]*' "${PAGES[@]}" | sort -u | while read -r word; do
        grep -q "^$word:" Makefile || echo "make $word"
    done)
    for name in $(fogbell --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p'); do
        diff /dev/null <(grep -ohP "(^|\`|\\| |sudo )(fogbell )?$name [^\`|#]*" "${PAGES[@]}" | grep -oP ' \K--[a-z-]+' | sort -u |
            grep -vxFf <(fogbell "$name" --help | grep -oP -- '--[a-z-]+') | sed "s/^/$name /")
    done
}
