# Writes fogbell.1, a page for each command, and fogbell.conf.5 from the example configuration.
function roff(words) {
    gsub(/\\/, "\\e", words)
    gsub(/-/, "\\-", words)
    gsub(/'/, "\\(aq", words)
    gsub(/×/, "\\(mu", words)
    return "\\&" words
}

function begin(title, section, purpose) {
    page = title "." section
    printf ".TH %s %d \"\" \"fogbell %s\" \"fogbell manual\"\n.nh\n.ad l\n", toupper(title), section, version >page
    print ".SH NAME\n" title " \\- " purpose >page
}

function end_with(others) {
    print ".SH SEE ALSO\n" others "\n.PP\nThe manual, in \\fIshare/doc/fogbell\\fP beside these pages." >page
    close(page)
}

# Indented lines keep their indent, and wrap under it.
function describe(c,    i, line) {
    for (i = 1; i <= n_lines[c]; i++) {
        line = text[c, i]
        if (line ~ /^[A-Z][a-z ]*:$/)
            print ".SS " substr(line, 1, length(line) - 1) >page
        else if (match(line, /^ +/))
            print ".in +" RLENGTH + 2 "n\n.ti -2n\n" roff(substr(line, RLENGTH + 1)) "\n.in" >page
        else if (line != "")
            print roff(line) >page
    }
}

END {
    begin("fogbell", 1, "find attacks in network traffic with learned models")
    print ".SH SYNOPSIS\n.B fogbell\n.IR COMMAND \" [\" ARGUMENT ...]\n.SH COMMANDS" >page
    for (c = 1; c <= n; c++)
        print ".TP\n.BR fogbell\\-" name[c] " (1)\n" roff(summary[c]) >page
    print ".SH EXIT STATUS\n0 if the job ran, with or without incidents; 1 if it failed; 2 for wrong usage." >page
    end_with(".BR fogbell.conf (5)")

    for (c = 1; c <= n; c++) {
        begin("fogbell-" name[c], 1, summary[c])
        print ".SH SYNOPSIS\n.B fogbell " name[c] "\n" roff(usage[c]) "\n.SH DESCRIPTION" >page
        describe(c)
        print ".SH OPTIONS" >page
        for (o = 1; o <= n_options[c]; o++) {
            print ".TP\n\\fB" roff((letter[c, o] ? "-" letter[c, o] ", " : "") "--" option[c, o]) "\\fP \\fI" \
                roff(argument[c, o]) "\\fP\n" roff(help[c, o]) >page
        }
        end_with(".BR fogbell (1)")
    }

    begin("fogbell.conf", 5, "the settings of a fogbell sensor and console")
    print ".SH DESCRIPTION" >page
    while ((getline line <(here "/../fogbell.conf")) > 0) {
        if (line ~ /^#?\[/)
            print ".SS " roff(substr(line, index(line, "["))) >page
        else if (line ~ /^# /)
            print (last ~ /^# / ? "" : ".PP\n") roff(substr(line, 3)) >page
        else if (line != "")
            print ".RS\n\\fB" roff(substr(line, 2)) "\\fP\n.RE" >page
        last = line
    }
    end_with(".BR fogbell\\-watch (1)")
}
