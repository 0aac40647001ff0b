function escaped(words) {
    gsub(/[|<*]/, "\\\\&", words)
    return words
}

function is_common(o, c,    other, i, found) {
    for (other = 1; other <= n; other++)
        for (i = 1; i <= n_options[other]; i++)
            found += option[other, i] == option[c, o]
    return found == n
}

function print_options(c, common,    o) {
    print "| Option | Does |\n|---|---|"
    for (o = 1; o <= n_options[c]; o++) {
        if (is_common(o, c) == common)
            printf "| `%s--%s%s` | %s |\n", letter[c, o] ? "-" letter[c, o] "`, `" : "", option[c, o],
                argument[c, o] ? " " argument[c, o] : "", escaped(help[c, o])
    }
}

# From its first indented line on, a description is laid out for a terminal.
function describe(c,    i, is_fenced) {
    for (i = 1; i < n_lines[c]; i++) {
        if (!is_fenced && text[c, i] ~ /^ /) {
            print "\n```"
            is_fenced = 1
        }
        print is_fenced ? text[c, i] : escaped(text[c, i])
    }
    print is_fenced ? "```\n" : ""
}

END {
    print "# Commands\n\n<!-- `make manual` writes this page from the program's help. -->\n"
    print "Results go to standard output, and progress and warnings to standard error. The exit status is 0 if the job ran, with or"
    print "without incidents, 1 if it failed, and 2 for wrong usage. Inputs are recognised by content, and may be compressed with gzip"
    print "or zstd; `-` is standard input.\n\n| Command | Does |\n|---|---|"
    for (c = 1; c <= n; c++)
        printf "| [`%s`](#%s) | %s |\n", name[c], name[c], summary[c]
    print "\nAll take these options.\n"
    print_options(1, 1)
    for (c = 1; c <= n; c++) {
        printf "\n## %s\n\n```\nfogbell %s %s\n```\n\n", name[c], name[c], usage[c]
        describe(c)
        print_options(c, 0)
    }
}
