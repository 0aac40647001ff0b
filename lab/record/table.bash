# Reads the tables in scenarios/.  A table is named for its kind, and has one scenario a line:
#   name | tool | set-up words | least count and pattern of the evidence | command
tables=$(dirname "${BASH_SOURCE[0]}")/scenarios

scenario_names() { grep -ho '^[a-z0-9-]\+' "$tables"/*.txt; }

# Fills `scenario` with the columns of the named one.
declare -A scenario
# shellcheck disable=SC2034
read_scenario() {
    local line column
    line=$(awk -v name="$1" '$1 == name && $2 == "|" { print FILENAME " | " $0 }' "$tables"/*.txt)
    [[ $line ]] || return 1
    for column in table name tool setup evidence; do
        read -r "scenario[$column]" <<<"${line%% | *}"
        line=${line#* | }
    done
    scenario[command]=$line
    scenario[kind]=$(basename "${scenario[table]}" .txt)
}
