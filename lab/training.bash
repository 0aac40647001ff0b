# What train.sh and validate.sh share: the data, the recipe, and the steps from the one to models.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

DATA=${FOGBELL_DATA:-../shared/data}
RECORDINGS=${FOGBELL_RECORDINGS:-build/recordings}
RECIPE='boost(rounds=150, depth=7, rate=0.15, min_gain=1, columns=0.4, min_leaf=20, l2=5)'

# Trials come and go by the thousand, and would otherwise spend their time asking the kernel for memory.
export GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=268435456

[[ -f $DATA/traffic/MANIFEST.tsv ]] || { echo "no public captures in $DATA: set FOGBELL_DATA" >&2; exit 1; }
[[ -f $RECORDINGS/MANIFEST.tsv ]] || lab/record/run.sh "$RECORDINGS"
MANIFESTS=("$DATA/traffic/MANIFEST.tsv" "$RECORDINGS/MANIFEST.tsv")

# write_rows FOLDER: one labelled table per scope.
write_rows() {
    mkdir -p "$1"
    build/fogbell-lab rows "$1" --seed 1 --rounds 150 --variants 12 "${MANIFESTS[@]/#/--manifest=}"
}

# fit MODEL: from the table on standard input.
fit() {
    build/fogbell train - -o "$1" -r "$RECIPE" --forget-rows --target label --drop scope,start,end,src_ip,dest_ip,subject,source,trial
}
