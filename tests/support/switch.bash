# A real Open vSwitch, with the bridge br0 on the host "switch".  Load it after network and servers.

vsctl() { ovs-vsctl --timeout 20 "$@" >/dev/null; }
ofctl() { ovs-ofctl -O OpenFlow13 "$1" br0 "${@:2}"; }

# It forwards nothing until it has a rule.
start_switch() {
    export OVS_RUNDIR=$PWD OVS_LOGDIR=$PWD OVS_DBDIR=$PWD OVS_SYSCONFDIR=$PWD
    ovsdb-tool create conf.db "$SERVERS/usr/share/openvswitch/vswitch.ovsschema"
    start_on switch ovsdb-server conf.db --remote=punix:db.sock 2>ovs.log
    await test -S db.sock
    start_on switch ovs-vswitchd --disable-system --pidfile 2>>ovs.log
    vsctl add-br br0 -- set bridge br0 datapath_type=netdev protocols=OpenFlow13 fail_mode=secure
}

# plug HOST ADDRESS
plug() {
    cable switch "$1" "$1" eth0
    on "$1" ip address add "$2/24" dev eth0
    vsctl add-port br0 "$1"
}
