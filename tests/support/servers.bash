# Puts the programs of packaging/deps/test-servers on PATH, unpacking them the first time.
need_servers() {
    SERVERS=$ROOT/build/servers
    "$ROOT/scripts/unpack.sh" test-servers "$SERVERS"
    PATH=$PATH:$SERVERS/usr/sbin:$SERVERS/usr/bin:$SERVERS/usr/lib/openvswitch-switch
    LD_LIBRARY_PATH=$SERVERS/usr/lib/$(uname -m)-linux-gnu
    export LD_LIBRARY_PATH
}
