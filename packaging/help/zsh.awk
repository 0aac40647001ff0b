function quoted(words) {
    gsub(/\[|\]|:/, "\\\\&", words)
    gsub(/'/, "'\\''", words)
    return words
}

END {
    how["file"] = "_files"
    how["folder"] = "_files -/"
    how["interface"] = "_net_interfaces"
    how[""] = " "

    print "#compdef fogbell\n# Made from fogbell's help.\nif ((CURRENT == 2)); then\n    local -a subcommands=("
    for (c = 1; c <= n; c++)
        printf "        '%s:%s'\n", name[c], quoted(summary[c])
    print "    )\n    _describe command subcommands\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in"
    for (c = 1; c <= n; c++) {
        printf "%s) _arguments -S", name[c]
        for (o = 1; o <= n_options[c]; o++) {
            value = argument[c, o]
            kind = completion(value)
            rest = "[" quoted(help[c, o]) "]"
            if (value)
                rest = rest ":" quoted(value) ":" (kind == "word" ? "(" words_for(value) ")" : how[kind])
            printf " \\\n    '*--%s%s%s'", option[c, o], value ? "=" : "", rest
            if (letter[c, o])
                printf " \\\n    '*-%s%s%s'", letter[c, o], value ? "+" : "", rest
        }
        print takes_files(c) ? " '*:file:_files' ;;" : verbs(c) ? " '1:action:(" verbs(c) ")' '*: :' ;;" : " ;;"
    }
    print "esac"
}
