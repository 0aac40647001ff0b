# What a documented command meets when a test runs it, in place of a person, systemd and a second build.

sudo() { "$@"; }

# The tests have built it already, and pages.bats checks that the targets exist.
make() { :; }

# await_start LOG PROCESS
await_start() {
    local end=$((SECONDS + 30))
    until grep -sqE '^fogbell: watching |http://' "$1"; do
        if ! kill -0 "$2" || ((SECONDS > end)); then
            cat "$1"
            return 1
        fi
        sleep .05
    done
}

# A command that runs until Ctrl-C is stopped once it has started.
fogbell() {
    if [[ $1 =~ ^(watch|console)$ && ! $* =~ --check|--test-alert ]]; then
        env fogbell "$@" &>"$1.log" &
        await_start "$1.log" $!
        kill -TERM $!
        wait $!
    else
        command fogbell "$@"
    fi
}

unit_setting() { sed -n "s/^$1=+\?//p" /lib/systemd/system/fogbell.service; }

# Runs the unit's commands, though not in its sandbox.
systemctl() {
    case $* in
    'reload fogbell')
        MAINPID=$SERVICE sh -ec "$(unit_setting ExecReload)"
        return
        ;;
    'restart fogbell')
        kill -TERM "$SERVICE"
        wait "$SERVICE"
        rm service.log
        ;;
    'enable --now fogbell') mkdir -p "/var/log/$(unit_setting LogsDirectory)" ;;
    *) return 1 ;;
    esac
    sh -ec "$(unit_setting ExecStartPre); exec $(unit_setting ExecStart)" &>service.log &
    SERVICE=$!
    await_start service.log "$SERVICE"
}
