#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr.
load ../support/common
export OMP_WAIT_POLICY=passive

# Prints ROWS rows from FIRST on.  Large ones are "dos", and one row in ten has the other label.
table() {
    awk -v first="$1" -v rows="$2" 'BEGIN {
        print "src_ip,size,noise,proto,site,label"
        for (i = first; i < first + rows; i++) {
            size = i * 37 % 1009
            printf "10.0.0.%d,%d,%d,%s,s%d,%s\n", i % 9, size, i * i % 17, i % 3 ? "tcp" : "udp", i % 6,
                (size > 600) != (i * 7 % 101 < 10) ? "dos" : "normal"
        }
    }'
}

@test "train, predict and eval agree, and columns are found by name" {
    table 0 600 >train.csv
    table 600 300 >test.csv
    run -0 --separate-stderr fogbell train train.csv -o m -r 'tree(1)' --json
    [[ $stderr == *"left out: src_ip (address)"* ]]
    holds '.rows == 600 and .features == ["size", "noise", "proto", "site"] and .parameters == 5 and .seconds.fit > 0' <<<"$output"

    awk -F, -v OFS=, '{print $5, $4, $3, $2}' test.csv | gzip | fogbell predict m - --probabilities >predicted.csv
    [[ $(head -1 predicted.csv) == class,normal,dos ]]
    right=$(paste -d, predicted.csv test.csv | awk -F, '$1 == $NF' | wc -l)
    ((right > 255))
    fogbell eval m test.csv --json | holds "(.accuracy * 300 | round) == $right and .binary.auc > 0.8"
    fogbell predict m test.csv --json --probabilities | holds -s 'length == 300 and .[0].probabilities.dos > 0'
    fogbell inspect m --json | holds '.benign == "normal" and (.recipe | startswith("tree(depth=1,"))'
}

@test "odd cells are counted, and every row gets a prediction" {
    printf 'v,label\n1,a\n2,a\n8,b\n9,b\n' | fogbell train - -o m -r tree
    run -0 --separate-stderr fogbell predict m <(printf 'v,w\n100,x\nInfinity,x\nNaN,x\nv,w\n,x\n-1,x\n')
    [[ ${#lines[@]} == 6 && ${lines[1]} == b && ${lines[5]} == a ]]
    [[ $stderr == *"not a number): 3"* && $stderr == *"header lines skipped: 1"* ]]
}

@test "a class that only the test rows have is listed, with recall 0" {
    printf 'v,label\n1,normal\n2,normal\n8,dos\n9,dos\n' | fogbell train - -o m -r tree
    printf 'v,label\n1,NORMAL\n7,worm\n' | fogbell eval m - --json |
        holds '.classes == ["normal", "dos", "worm"] and .per_class[2].recall == 0 and .binary.accuracy == 1'
}

@test "mistakes get a message and the right status, and the old model stays" {
    table 0 50 >t.csv
    echo old >m
    run -2 fogbell train t.csv -o m -r forrest
    [[ $output == *"did you mean 'forest'"* ]]
    run -1 fogbell train t.csv -o m --target lable
    [[ $output == *"did you mean 'label'"* ]]
    run -1 fogbell train t.csv -o no/such/m
    run -1 fogbell train t.csv -o ./t.csv
    run -1 fogbell train <(grep -v dos t.csv) -o m
    [[ $output == *"two classes"* && $(<m) == old ]]
    run -1 fogbell predict m t.csv
    [[ $output == *"not a fogbell model"* ]]
    fogbell train t.csv -o m
    run -1 fogbell predict m <(cut -d, -f3- t.csv)
    [[ $output == *"lacks 1 of the 4 columns"*"'size'"* ]]
    run -2 fogbell compare t.csv --folds 3 --split 0.2
}

@test "no output overwrites a file that an option names" {
    table 0 50 | tee t.csv >test.csv
    run -1 fogbell compare t.csv --test test.csv --save-folds ./test.csv
    [[ $output == *"will not be overwritten" ]]
    run -1 fogbell compare t.csv --predictions test.csv --report test.csv
    run -1 fogbell inspect t.csv --test test.csv --report test.csv
    cmp t.csv test.csv
    run -1 fogbell train t.csv -o m --report m
    run -2 fogbell compare t.csv --test test.csv --group site
}

@test "names, categories and classes match in any Unicode form, and columns of them line up" {
    printf '%s\n' cité,label Zürich,déni Zürich,déni ＴＣＰ,攻撃 tcp,攻撃 x,normal x,normal >train.csv
    printf 'cite\xcc\x81,label\nZU\xcc\x88RICH,de\xcc\x81ni\nｔｃｐ,攻撃\nx,ｎｏｒｍａｌ\n' >test.csv
    fogbell train train.csv -o m -r tree
    fogbell eval m test.csv --json | holds '.accuracy == 1 and .classes == ["normal", "déni", "攻撃"]'
    run -0 fogbell inspect train.csv
    [[ $output == *"  déni    2  33.33%"* && $output == *"  攻撃    2  33.33%"* ]]
}

@test "several files are one table, and labels can be renamed or made binary" {
    table 0 40 >a.csv
    table 40 60 | awk -F, -v OFS='\t' '{print $6, $1, $2, $3, $4, $5}' | zstd >b.tsv.zst
    echo 'dos,denial' >classes
    fogbell train a.csv b.tsv.zst -o m --classes classes --json | holds '.rows == 100 and .classes == ["normal", "denial"]'
    fogbell eval m a.csv --json | holds '.classes == ["normal", "denial"]'
    fogbell train a.csv -o m --binary --drop noise,site --json | holds '.classes == ["benign", "attack"] and (.features | length) == 2'
}

@test "a model that learned True and False takes 1 and 0 for them" {
    seq 400 | awk 'BEGIN { print "size,ok,label" } { print $1 % 7 "," ($1 % 2 ? "True,benign" : "False,dos") }' >words.csv
    sed 's/True/1/; s/False/0/' words.csv >digits.csv
    fogbell train words.csv -o m
    fogbell eval m digits.csv --json | holds '.accuracy == 1'
}

@test "class weights and a false-alarm rate move the decision" {
    table 0 4000 >train.csv
    table 4000 2000 >test.csv
    fogbell train train.csv -o m -r logistic --false-alarms 0.3
    fogbell eval m test.csv --json | holds '.binary.false_alarm_rate | . > 0.24 and . < 0.36'
    fogbell train train.csv -o m -r 'tree(1)' --class-weights dos=100
    fogbell eval m test.csv --json | holds '.binary.detection_rate == 1'
    run -1 fogbell train train.csv -o m --false-alarms 0.00001
    [[ $output == *"needs at least"* ]]
    seq 1000 | awk 'BEGIN { print "x,label" } { print $1 "," ($1 > 500 && $1 % 4 ? "dos" : "benign") }' >mixed.csv
    run -1 fogbell train mixed.csv -o m -r tree --false-alarms 0.01
    [[ $output == *"could flag nothing"* ]]
}

@test "compare expands grids, reports each fold and tells a real difference" {
    table 0 600 >t.csv
    fogbell compare t.csv -r 'tree(depth={1,2})' -r 'keep(noise) | tree' --folds 3 --repeats 2 --json >c.json
    holds '[.results[].name] == ["tree(depth=1)", "tree(depth=2)", "keep(noise) | tree"] and .seed == 1 and
        (.results[0] | .rows == 1200 and (.folds | length) == 6) and .differences[-1].high < 0 and
        (.input_hash | length) == 16' c.json
}

@test "saved folds keep groups whole, and outside predictions join the table" {
    table 0 600 >t.csv
    fogbell compare t.csv -r 'tree(2)' --group site --folds 3 --save-folds f.csv --json >first.json
    [[ $(paste -d, <(cut -d, -f5 t.csv) f.csv | tail -n +2 | sort -u | wc -l) == 6 ]]
    cut -d, -f6 t.csv >oracle.csv
    fogbell compare t.csv -r 'tree(2)' --drop site --load-folds f.csv --predictions oracle.csv --json |
        holds ".results[0].accuracy == $(jq '.results[0].accuracy' first.json) and .results[1].accuracy == 1"

    table 600 200 >test.csv
    fogbell train t.csv -o m -r 'forest(5)'
    fogbell predict m test.csv --probabilities >p.csv
    fogbell compare t.csv --test test.csv -r 'forest(5)' --predictions p.csv --json |
        holds '.results[0].confusion == .results[1].confusion and .results[1].binary.auc > 0.7'
}

@test "the audit finds copies, contradictions, giveaways and identifiers" {
    printf 'v,label\n1,a\n2,b\n3,a\n' >train.csv
    printf 'v,label\n1,a\n5,b\n5,a\n5,b\n' >test.csv
    fogbell train train.csv -o m -r tree
    fogbell eval m test.csv --json | holds '.audit | .seen_in_training == 0.25 and .ceiling == 0.75 and (.unseen_accuracy * 3 | round) == 1'
    fogbell compare train.csv --test test.csv -r tree --json | holds '.audit | .seen_in_training == 0.25 and .ceiling == 0.75'
    fogbell inspect train.csv --test test.csv --json | holds '.audit | .seen_in_training == 0.25 and .repeated_rows == 3'

    table 0 400 | awk -F, '{print (NR == 1 ? "ttl" : $6 == "dos" ? 254 : 64) "," $0}' >t.csv
    fogbell inspect t.csv --json | holds '[.audit.giveaways[].column] == ["ttl"]'
    fogbell train t.csv -o m --use src_ip
    run -0 fogbell eval m t.csv
    [[ $output == *"'ttl' alone gives away"* && $output == *"'src_ip' (address) is used"* ]]
}

@test "every selector finds the one column that matters" {
    table 0 1000 >t.csv
    for step in 'gainratio(1)' 'infogain(1)' 'bpso(max=1, rounds=3)' 'minmax | cpio(max=1, rounds=3)'; do
        fogbell select t.csv -r "$step" --json | holds '.features == ["size"] and (.findings | length) > 0'
    done
}

@test "names that hold HTML, formulas or stray bytes stay text" {
    printf '</script><img src=x>,label\n1,=cmd()\n2,=cmd()\n8,<b>\x96\x1b[2J\n9,<b>\x96\x1b[2J\n' >t.csv
    {
        fogbell train t.csv -o m -r tree --report train.html
        fogbell eval m t.csv --report eval.html
        fogbell compare t.csv -r tree --folds 2 --report compare.html --json
        fogbell inspect t.csv --report inspect.html
        fogbell select t.csv --report select.html
    } >out.txt
    fogbell predict m t.csv --probabilities >p.csv
    [[ $(sed -n 2p p.csv) == "'=cmd(),"* && $(head -1 p.csv) == *",'=cmd()" ]]
    run -1 grep -l -e '<img' -e '<b>' -e $'\x1b' ./*.html
    run -1 grep -c $'\x1b' out.txt p.csv
    iconv -f UTF-8 -t UTF-8 out.txt p.csv ./*.html >/dev/null
    sed -n 's/.*id="data">\(.*\)<\/script>/\1/p' eval.html | holds '.curves[0].class == "<b>– [2J"'
}

@test "a model of flows leaves their identifiers out" {
    fogbell-lab scene demo | fogbell flows - | awk '{print $0 "," (NR == 1 ? "label" : NR % 2 ? "benign" : "odd")}' | head -200 >t.csv
    fogbell train t.csv -o m -r 'tree(2)' --json |
        holds '.features | length > 10 and . - ["start", "end", "src_ip", "src_port", "dest_ip", "vlan", "network", "community_id"] == .'
}

@test "an InSDN table is known by its columns" {
    printf '%s\n' 'Flow ID,Src IP,Src Port,Dst Port,Timestamp,Flow Duration,Tot Fwd Pkts,Init Fwd Win Byts,Label' \
        'a,10.0.0.1,5,80,5/2/2020 13:58,1,2,-1,Normal' 'b,10.0.0.1,6,80,5/2/2020 13:58,3,4,-1,DDoS ' |
        fogbell inspect - --json | holds '(.dataset | startswith("InSDN")) and [.classes[].class] == ["Normal", "DDoS"] and
            [.columns[] | select(.role == "feature")][0].name == "Dst Port"'
}

@test "the public tables are known by their columns" {
    need_data
    while read -r file target rows features; do
        fogbell inspect "$DATA/tables/$file.zst" --json | holds ".dataset and .target == \"$target\" and .rows == $rows and
            ([.columns[] | select(.role == \"feature\")] | length) == $features and .classes[0].benign"
    done <<'END'
nsl-kdd/KDDTest+.txt class 22544 41
nsl-kdd/KDDTest+.arff class 22544 41
unsw-nb15/UNSW_NB15_testing-set.csv attack_cat 82332 42
unsw-nb15/raw-49-columns-head.csv attack_cat 3400 42
cicids2017/friday-head-85-columns.csv Label 299 79
cicids2017/thursday-web-attacks.csv Label 10180 78
bot-iot/Data_exfiltration.csv category 142 20
ds2os/periodicityDataset.csv normality 20321 7
END
    zstd -dc "$DATA/tables/kdd99/corrected.zst" | awk 'NR % 30 == 0' | fogbell inspect - --json |
        holds '[.classes[].class] == ["normal", "dos", "probe", "r2l", "u2r"]'
}
