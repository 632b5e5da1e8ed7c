#!/bin/sh
# Makes two hosts, as network namespaces that are joined by a veth pair and have no other network. Run it inside
# `unshare --net`, which is host 0. It prints the process ids for `nsenter`, and lasts until its input closes.
set -eu
PATH="$PATH:/usr/sbin"
exec 3<&0
unshare --net cat <&3 &
other=$!
until [ "$(readlink /proc/$other/ns/net)" != "$(readlink /proc/$$/ns/net)" ]; do sleep 0.05; done
ip link add wire type veth peer name wire netns $other
address=1
for host in $$ $other; do
    nsenter --target "$host" --net sh -ec "ip link set lo up; ip address add 10.0.0.$address/24 dev wire; ip link set wire up"
    address=2
done
echo $$ $other
wait
