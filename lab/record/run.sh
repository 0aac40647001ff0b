#!/usr/bin/env bash
# Records every scenario that DIR lacks, or the named ones: lab/record/run.sh DIR [NAME...]
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=lab/record/table.bash
source "$here/table.bash"

readonly AT_ONCE=16 MOST_SECONDS=120

die() {
    echo "run.sh: $2" >&2
    exit "$1"
}

is_recorded() { [[ -s $dir/$1.pcap.zst && -s $dir/rows/$1.tsv ]]; }

# When the first process of a PID namespace ends, the kernel ends the others, and their networks and mounts go with them.
start_recording() {
    timeout -s KILL "$MOST_SECONDS" env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin \
        unshare --net --mount --uts --ipc --pid --mount-proc --kill-child \
        "$here/record.sh" "$dir" "$1" >"$dir/logs/$1.log" 2>&1 </dev/null &
}

write_manifest() {
    local name
    {
        printf 'file\tkind\tattacker\tvictim\tuse\tcounted\tsource\tlicence\tnote\n'
        for name in $(scenario_names); do
            if is_recorded "$name"; then cat "$dir/rows/$name.tsv"; fi
        done
    } >"$dir/MANIFEST.new"
    mv "$dir/MANIFEST.new" "$dir/MANIFEST.tsv"
}

finish() {
    jobs -pr | xargs -r kill
    wait
    write_manifest
}

(($#)) || die 2 "usage: lab/record/run.sh DIR [NAME...]"
((EUID == 0)) || die 1 "making network namespaces needs root"
dir=$(realpath -m "$1")
names=("${@:2}")
((${#names[@]})) || mapfile -t names < <(scenario_names)
for name in "${names[@]}"; do
    read_scenario "$name" || die 2 "no scenario is named '$name': see $here/scenarios"
done

mkdir -p "$dir"/{logs,rows}
"$here/../../scripts/deps.sh" lab
"$here/../../scripts/unpack.sh" lab-servers "$dir/servers"

trap finish EXIT
for name in "${names[@]}"; do
    if is_recorded "$name"; then continue; fi
    while (($(jobs -pr | wc -l) >= AT_ONCE)); do wait -n || true; done
    echo "Recording $name" >&2
    start_recording "$name"
done
wait

failures=0
for name in "${names[@]}"; do
    if is_recorded "$name"; then continue; fi
    echo "run.sh: $name failed: see $dir/logs/$name.log" >&2
    failures=$((failures + 1))
done
((failures == 0))
