function quoted(words) {
    gsub(/'/, "\\'", words)
    return "'" words "'"
}

END {
    how["file"] = "-rF"
    how["folder"] = "-xa '(__fish_complete_directories)'"
    how["interface"] = "-xa '(__fish_print_interfaces)'"
    how[""] = "-x"

    print "# Made from fogbell's help.\ncomplete -c fogbell -f"
    for (c = 1; c <= n; c++) {
        print "complete -c fogbell -n __fish_use_subcommand -a", name[c], "-d", quoted(summary[c])
        start = "complete -c fogbell -n '__fish_seen_subcommand_from " name[c] "'"
        if (takes_files(c) || verbs(c))
            print start, takes_files(c) ? "-F" : "-a " quoted(verbs(c))
        for (o = 1; o <= n_options[c]; o++) {
            value = argument[c, o]
            kind = completion(value)
            print start (letter[c, o] ? " -s " letter[c, o] : ""), "-l", option[c, o], "-d", quoted(help[c, o]),
                !value ? "" : kind == "word" ? "-xa " quoted(words_for(value)) : how[kind]
        }
    }
}
