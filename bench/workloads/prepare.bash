# prepare_workload NAME: writes build/workloads/NAME.pcap, unless it is newer than the sources of its generator.
prepare_workload() {
    local file=build/workloads/$1.pcap inputs=()
    [[ -f $file && -z $(find bench/workloads -name '*.[ch]' -newer "$file") ]] && return
    [[ $1 == city ]] && inputs=("${FOGBELL_DATA:-../shared/data}/traffic" build/workloads/city.json)
    echo "Writing $file" >&2
    mkdir -p build/workloads
    fogbell-workload "$1" "$file.new" "${inputs[@]}"
    mv "$file.new" "$file"
}
