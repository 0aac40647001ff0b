END {
    how["file"] = "compopt -o filenames; offer=(-f)"
    how["folder"] = "compopt -o filenames; offer=(-d)"
    how["interface"] = "offer=(-W \"$(command ls /sys/class/net)\")"
    how[""] = "return"

    print "# Made from fogbell's help.\n_fogbell() {\n    local word=$2 before=$3 offer=()"
    print "    # Bash makes a word of the = in --option=value."
    print "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}"
    print "    case $COMP_CWORD:${COMP_WORDS[1]}:$before:$word in"
    for (c = 1; c <= n; c++)
        names = names name[c] " "
    printf "    1:*) offer=(-W '%s--help --version') ;;\n", names
    for (c = 1; c <= n; c++) {
        options = ""
        for (o = 1; o <= n_options[c]; o++) {
            options = options " --" option[c, o]
            if (!argument[c, o])
                continue
            kind = completion(argument[c, o])
            printf "    *:%s:--%s:*%s) %s ;;\n", name[c], option[c, o], letter[c, o] ? " | *:" name[c] ":-" letter[c, o] ":*" : "",
                kind == "word" ? "offer=(-W '" words_for(argument[c, o]) "')" : how[kind]
        }
        printf "    *:%s:*:-*) offer=(-W '%s') ;;\n", name[c], substr(options, 2)
        printf "    *:%s:*) %s ;;\n", name[c], takes_files(c) ? how["file"] : "offer=(-W '" verbs(c) "')"
    }
    print "    *) return ;;\n    esac\n    mapfile -t COMPREPLY < <(compgen \"${offer[@]}\" -- \"$word\")\n}"
    print "complete -F _fogbell fogbell"
}
