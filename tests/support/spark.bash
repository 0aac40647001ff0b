# The Python and the Spark that `make spark` installs.  Load common first.
# shellcheck disable=SC2034

PYTHON=$RELEASE/spark/bin/python
PYTEST=("$PYTHON" -m pytest -q -p no:cacheprovider --capture=sys --tb=short --basetemp=pytest)
export PYTHONPATH=$ROOT/spark PYSPARK_PYTHON=$PYTHON OMP_WAIT_POLICY=passive

need_python() { [[ -x $PYTHON ]] || unmet "no Python at $PYTHON: needs 'make spark'"; }

# Runs a command with a network of its own, which has only loopback.  All that it starts ends with it.
isolated() {
    local as_root=()
    ((EUID == 0)) || as_root=(--map-root-user)
    SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost PATH=$RELEASE:$PATH:/usr/sbin:/sbin \
        unshare "${as_root[@]}" --net --pid --fork --kill-child --mount-proc \
        sh -c 'ip link set lo up && "$@"' sh "$@" 3>&-
}
