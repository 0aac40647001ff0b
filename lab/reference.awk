# Thins a table of the lab's rows, which it is given twice.  It keeps the features, to three digits, of about as many
# rows of each attack as MOST_ATTACK, spread evenly over the trials, which it numbers.
BEGIN { FS = OFS = ","; MOST_ATTACK = 1000; MOST_BENIGN = 400 }

function is_usable() { return FNR > 1 && !($(NF - 2) != "simulated" && $(NF - 1) ~ /#0$/) } # Training saw those.

function features(    i, line) {
    for (i = first; i <= NF - 3; i++)
        line = line ($i ~ /^-?[0-9.]+(e[-+][0-9]+)?$/ ? sprintf("%.3g", $i) + 0 : $i) OFS
    return line
}

NR == 1 {
    for (first = 1; $(first - 1) != "subject" || first == 1; first++) {}
    print features() "trial", "label"
}

NR == FNR { rows[$NF] += is_usable(); next }

is_usable() && (due[$NF] += ($NF == "benign" ? MOST_BENIGN : MOST_ATTACK)) >= rows[$NF] {
    due[$NF] -= rows[$NF]
    if (!($(NF - 1) in number))
        number[$(NF - 1)] = ++trials
    print features() number[$(NF - 1)], $NF
}
