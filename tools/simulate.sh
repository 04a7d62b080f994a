#!/usr/bin/env bash
# Weak scaling of library routines on a torus that SimGrid's SMPI simulates. docs/performance.md has
# the method. Usage: tools/simulate.sh [ranks], a power of 4; the default is 1024.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

ranks=${1:-1024}
install_packages libsimgrid-dev
build toroid >&2
work=$PWD/build/simulation
mkdir -p "$work"

build/bin/toroid --library samples/library/kernels.c -o "$work/kernels_mpi.c"
compile() {
  local compiler=(g++ -std=c++20 -fvisibility=hidden)
  [[ $1 != *.c ]] || compiler=(gcc -march=native)
  "${compiler[@]}" -O2 -ffp-contract=off -fPIC -fopenmp -DSMPI_NO_OVERRIDE_MALLOC -Isrc -Iinclude \
    -I/usr/include/smpi -I"$work" -c "$1" -o "$work/$(tr / _ <<<"$1").o"
}
export work && export -f compile
rm -f "$work"/*.o
# shellcheck disable=SC2016
printf '%s\n' src/{runtime,plan,cost}/*.cpp tools/simulation.cpp samples/library/scaling.c \
  "$work/kernels_mpi.c" | grep -v square_roots | xargs -P "$(nproc)" -n 1 bash -c 'compile "$0"'
wrapped=(aligned_alloc free mmap munmap madvise sched_yield nanosleep MPI_Test MPI_Testall
  MPI_Iallreduce _ZN6toroid7runtime9run_tilesERKNS0_7TileJobE)
smpicxx -s -fopenmp "$work"/*.o "${wrapped[@]/#/-Wl,--wrap=}" -o "$work/scaling"

# simulate TORUS ARGUMENTS...: the torus has the shape of the grid, with its last side first.
# SMPI turns the seconds that this machine takes into operations at the rate of $own_speed.
simulate() {
  local count=$((${1//,/*}))
  cat >"$work/torus.xml" <<EOF
<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="torus" prefix="node" suffix="" radical="0-$((count - 1))" speed="50Gf" bw="12.5GBps"
           lat="1us" topology="TORUS" topo_parameters="$1" loopback_bw="100GBps" loopback_lat="0"/>
</platform>
EOF
  seq -f node%g 0 $((count - 1)) >"$work/hosts"
  OMP_NUM_THREADS=1 TOROID_MEMORY=16000000000 smpirun -np $count -platform "$work/torus.xml" \
    -hostfile "$work/hosts" --log=root.thresh:critical --cfg=smpi/host-speed:"${own_speed:-50Gf}" \
    --cfg=smpi/tmpdir:"$work" --cfg=smpi/shared-malloc:local --cfg=smpi/test:0 \
    --cfg=smpi/allreduce:rdb --cfg=network/model:CM02 --cfg=network/crosstraffic:0 --cfg=network/TCP-gamma:1e15 \
    "$work/scaling" "${@:2}"
}

for what in product plate chain twice; do simulate 4,4 $what 12 3 check >/dev/null; done
simulate 2,2,3 solid 6 3 check >/dev/null
echo "On 12 and 16 simulated ranks, all results equal the sequential ones."

side=$(awk -v n="$ranks" 'BEGIN { print sqrt(n) }')
first=1
while ((first * first * first < ranks || ranks % first != 0)); do first=$((first + 1)); done
second=1
while ((second * second < ranks / first || ranks / first % second != 0)); do second=$((second + 1)); done

printf '\n| routine | block | kernel (GFLOP/s) | 1 rank (s) | %d ranks (s) | efficiency |\n' "$ranks"
echo '| --- | --- | --: | --: | --: | --: |'
# row FLOPS NAME TORUS SIDE STEPS: an instance has FLOPS operations. A product's work for each rank
# grows with the side of the grid.
row() {
  for torus in 1 "$3"; do simulate "$torus" "$2" "$4" "$5"; done | xargs |
    awk -v flops="$1" -v name="$2" -v side="$4" '{
      printf "| %s | %d | %.1f | %.4f | %.4f | %.1f%% |\n",
        name, side, flops * $2 / $1 / 1e9, $1, $3, 100 * $4 / $3 / ($2 / $1) }'
}
# Takes the same arguments. An instance costs what it does in the fastest of three real runs: first
# on hosts like this machine, then on hosts that are so much faster that it runs at 50 GFLOP/s.
stencil_rows() {
  local each
  each=$(for _ in 1 2 3; do simulate 1 "$2" "$4" "$5"; done |
    awk '{ print $1 / $2 }' | sort -g | head -n 1)
  SIMULATED_KERNELS=$each row "$@"
  SIMULATED_KERNELS=$each own_speed=$(awk "BEGIN { print $1 / $each }")f row "$@"
}
stencil_rows 7 plate "$side,$side" 2048 100
stencil_rows 9 solid "$((ranks / first / second)),$second,$first" 128 100
SIMULATED_KERNELS=4e-11 row 2 product "$side,$side" 2048 0

redistributed() {
  SIMULATED_KERNELS=4e-11 TOROID_STATS="$work/stats" simulate "$side,$side" "$1" 64 0 >/dev/null
  grep -oE '"(entry|exit)_bytes": [0-9]+' "$work/stats" | awk '{ sum += $2 } END { print sum }'
}
echo "$(redistributed chain) $(redistributed twice)" |
  awk '{ printf "\nL (X R) redistributes %.1f%% of the bytes that Cannon twice does.\n", 100 * $1 / $2 }'
