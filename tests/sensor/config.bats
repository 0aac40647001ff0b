#!/usr/bin/env bats
# The sensor's configuration, and the usage of watch and blocks.
load ../support/common

# refuses TEXT MESSAGE
refuses() {
    printf '%b\n' "$1" >f.conf
    run -1 fogbell watch -i lo --check -c f.conf
    [[ $output == "fogbell: $PWD/f.conf:$2"* ]]
}

@test "the example is sound as it is, and with every setting in it turned on" {
    fogbell watch -i lo --check -c "$ROOT/packaging/fogbell.conf"
    sed -E 's/^#([a-z_]+ = |\[)/\1/; /^(model|.*_file) =|^user = fogbell/d' "$ROOT/packaging/fogbell.conf" >all.conf
    grep -q '^enforcer = ' all.conf
    fogbell watch --check -c all.conf
}

@test "errors name the line and the cause" {
    refuses '# note\n[sensor]\nmemroy = 64' "3: [sensor] has no setting 'memroy'; did you mean 'memory'?"
    refuses '[blokcing]\n\nmost = 3' "1: there is no section [blokcing]; did you mean 'blocking'?"
    refuses 'most = 3' "1: 'most' comes before any [section]"
    refuses '[blocking]\nmost 3' '2: expected [section] or name = value'
    refuses '[blocking]\nmost = 3\nmost = 4' '3: most is set twice'
    refuses '[blocking]\nmost = -1' '2: most takes a whole number from 1 to 1024'
    refuses '[blocking]\nallow = 10.0.0.1, 10.0.0.0/33' "2: allow takes addresses such as"
    refuses '[blocking]\nenforcer = iptables' "2: enforcer takes one of none, nftables, openflow, not 'iptables'"
    refuses '[policy]\naction = drop' '1: this section needs a name'
    refuses '[policy scan]\nduration = 5 fortnights' '2: duration takes a time'
    refuses '[sources]\nfilter = tcp prot 80' "2: bad filter"
    refuses '\n[output siem]\nopenings_only = yes' "2: this output needs 'to'"
    refuses '[suppress audit]\nkind = scan\nuntil = 2030-02-30' '3: until takes a date'
    refuses '[suppress all]\nuntil = 2030-02-03' '1: this would hide every incident'
    refuses '[vertical a]\nsubnet = 10.0.0.0/8\n[vertical b]\nsubnet = 10.1.0.0/16, 10.2.0.0/8' "4: 10.0.0.0/8 is already in vertical 'a'"
    refuses '[vertical a]\nvlan = 7\n[vertical b]\nvlan = 8, 7' "4: VLAN 7 is already in vertical 'a'"
    refuses '[vertical a]\nvlan = 4095' '2: vlan takes a whole number from 1 to 4094'
    refuses '[vertical a]\nvlan = 4\nsensitivity = 0.7' '3: sensitivity takes one of'
    refuses '\n[vertical a]\nsensitivity = low' "2: this vertical needs a 'subnet' or a 'vlan'"
    refuses '\n[vertical a]\nvlan = 4\nmodel = none' "2: cannot read this vertical's model"
    refuses '[vertical \xe9]\nvlan = 4' "1: a vertical's name is UTF-8"
    refuses "[sensor]\nname = $(printf '%05000d' 0)" '2: the line is longer'
    refuses '\xff\xfe[\0s\0' ' this is not plain text'
}

@test "a file as an editor on Windows saves it, with indents and comments, is read" {
    mkdir etc
    printf '\xef\xbb\xbf[sensor]\r\n  name = gw-07  # the roof\r\n[output log]\r\n\tto = file:eve.json\r\n' >etc/f.conf
    fogbell watch --test-alert -c etc/f.conf
    holds '.host == "gw-07" and .fogbell.kind == "test"' etc/eve.json
}

@test "wrong usage is status 2" {
    run -2 fogbell watch -c /dev/null
    [[ $output == *"nothing to watch"* ]]
    run -2 fogbell watch -i lo --check --block iptables
    run -2 fogbell blocks --state none frobnicate
    run -2 fogbell blocks --state none add
    run -2 fogbell blocks --state none add 10.0.0.300
    run -2 fogbell blocks --state none add 10.0.0.3 soon
    run -1 fogbell blocks --state none
    [[ $output == *"none: no sensor has kept its state here" ]]
}

@test "quotes keep a value as it is" {
    printf '[sensor]\nname = "gw #7; roof"  # north\n[output log]\nto = file:eve#1.json ; all\n' >f.conf
    fogbell watch --test-alert -c f.conf
    holds '.host == "gw #7; roof"' 'eve#1.json'
}

@test "a secret travels without TLS only on loopback, or where that is asked for" {
    refuses '[output a]\nto = http://192.0.2.20/\ntoken = t' '1: a password or token would cross the network in the clear'
    printf '[output a]\nto = http://192.0.2.20/\ntoken = t\nplain_text = yes\n[output b]\nto = mqtt://[::1]\npassword = p\n' >f.conf
    fogbell watch --check -c f.conf -i lo
}

@test "--check finds what would stop the sensor, and a misspelt kind" {
    while IFS='|' read -r text message; do
        printf '%b\n' "$text" >f.conf
        run -1 fogbell watch -i lo --check -c f.conf
        [[ $output == *"$message"* ]]
    done <<'END'
[policy flod]\naction = none|[policy flod]: the built-in models find no kind 'flod'; did you mean 'flood'?
[suppress audit]\nkind = portscan|no kind 'portscan'
[vertical a]\nvlan = 4\nblock_kinds = Brute_Force, dos|no kind 'dos'
[sources]\ncollect = 10.0.0.1|collect: '10.0.0.1' is not ADDRESS:PORT
[blocking]\nenforcer = openflow|needs a switch
[fleet]\nbroker = mqtt://192.0.2.20\npassword = p|[fleet]: a password or token would cross
END
}

@test "a mistyped command or option is named, with what was meant" {
    run -2 fogbell wacth
    [[ $output == *"did you mean 'watch'?"* ]]
    run -2 fogbell watch --interfaec=lo
    [[ $output == *"unknown option --interfaec=lo; did you mean 'interface'?"* ]]
    run -2 fogbell watch -zi lo
    [[ $output == *"unknown option -z"* ]]
    run -2 fogbell watch --json=yes
    [[ $output == *"--json takes no value"* ]]
}
