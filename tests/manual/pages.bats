#!/usr/bin/env bats
# What the manual names must exist.  Each test lists what does not.
load ../support/common

setup() {
    cd "$ROOT" || return
    PAGES=(README.md CHANGELOG.md docs/*.md)
}

anchors_of() { sed -n 's/^#\+ //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'; }

@test "the reference of commands is the program's help; if not, run 'make manual'" {
    packaging/help/describe.sh markdown "$RELEASE/fogbell" | diff docs/commands.md -
}

@test "links lead to files and headings" {
    local page link file
    diff /dev/null <(grep -oP '\]\(\K(?!https?:)[^)]+' "${PAGES[@]}" | while IFS=: read -r page link; do
        file=$(dirname "$page")/${link%#*}
        [[ $link != \#* ]] || file=$page
        [[ -e $file && ($link != *#* || $'\n'$(anchors_of "$file")$'\n' == *$'\n'${link#*#}$'\n'*) ]] || echo "$page: $link"
    done)
}

@test "the README's table has every page" {
    diff /dev/null <(for page in docs/*.md; do grep -q "^|.*($page)" README.md || echo "$page"; done)
}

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
