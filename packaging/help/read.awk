# Reads what describe.sh gathers, for the file of one form.  Commands are numbered c = 1..n, and their options
# o = 1..n_options[c].

# What completes a value or an operand, by its name in the help.
function completion(value) {
    return value ~ /^(DIR|FOLDER)/ ? "folder" : value ~ /FILE|INPUT|TABLE|MODEL|LOG/ ? "file" : \
           value == "IFACE" ? "interface" : value == "WITH" || value == "RECIPE" ? "word" : ""
}

function words_for(value) {
    return value == "WITH" ? "nftables openflow" : recipes
}

# The fixed words among a command's operands, as in "[list | add ADDRESS]".
function verbs(c,    parts, count, i, found) {
    count = split(usage[c], parts, /[][ |]+/)
    for (i = 1; i <= count; i++)
        if (parts[i] ~ /^[a-z]+$/)
            found = found (found ? " " : "") parts[i]
    return found
}

function takes_files(c) {
    return usage[c] ~ /^\[?(FILE|INPUT|TABLE|MODEL)/
}

NR == 1 { version = $2; next }

/^Command: / {
    name[++n] = $2
    summary[n] = substr($0, length($1 $2) + 3)
    heading = ""
    next
}

/^Usage: / { usage[n] = substr($0, length($1 $2 $3) + 4); getline; next }

/^[A-Z][a-z ]*:$/ { heading = $0 }

heading == "Named recipes:" && /^  / { recipes = recipes (recipes ? " " : "") $1 }

heading != "Options:" { text[n, ++n_lines[n]] = $0; next }

/^  / {
    o = ++n_options[n]
    letter[n, o] = $1 ~ /^-.,$/ ? substr($1, 2, 1) : ""
    match($0, /--[^ ]+( [^ ]+)?/)
    split(substr($0, RSTART + 2, RLENGTH - 2), form, " ")
    option[n, o] = form[1]
    argument[n, o] = form[2]
    help[n, o] = substr($0, RSTART + RLENGTH)
    sub(/^ +/, "", help[n, o])
}
