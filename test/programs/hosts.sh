#!/usr/bin/env bash
# Runs mpirun on hosts that share no network stack, name or shared memory, and talk by TCP over a
# private bridge. Usage: hosts.sh HOSTS SLOTS [mpirun's arguments]. Without those, it only makes the
# hosts. All of them are namespaces, which vanish with the run.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

case $1 in
  --bridge)
    mount -t tmpfs none /run
    ip link set lo up
    ip link add hub up type bridge
    ip address add 10.0.0.254/24 dev hub
    hosts=
    for ((host = 1; host <= $2; ++host)); do
      name=10.0.0.$host
      ip netns add "$name"
      ip link add "port$host" up master hub type veth peer name wire netns "$name"
      ip -n "$name" address add "$name/24" dev wire
      ip -n "$name" link set wire up
      ip -n "$name" link set lo up
      hosts+=${hosts:+,}$name:$3
    done
    (($# > 3)) || exit 0
    exec mpirun --allow-run-as-root --host "$hosts" --bind-to none --mca orte_tmpdir_base /run \
      --mca plm_rsh_agent "bash $0 --login" --mca plm_rsh_no_tree_spawn 1 --mca pml ob1 \
      --mca btl self,tcp --mca mpi_yield_when_idle 1 "${@:4}"
    ;;
  --login)
    exec nsenter --net="/run/netns/$2" unshare --uts --ipc --mount \
      sh -ec "hostname host${2##*.}; mount -t tmpfs none /dev/shm; ${*:3}"
    ;;
  *) exec unshare --map-root-user --net --mount bash "$0" --bridge "$@" ;;
esac
