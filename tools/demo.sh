#!/usr/bin/env bash
# Installs what is missing, builds toroid, and turns a matrix product into Cannon's algorithm.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

build toroid-bench
sample=samples/products/cannon.cpp
out=build/demo
mkdir -p $out
step() { printf '\n== %s\n' "$1"; }

step "The marked loops of $sample"
sed -n '/^#pragma scop/,/^#pragma endscop/p' $sample

step "toroid --strategy=cannon writes $out/cannon.cpp"
build/bin/toroid $sample -o $out/cannon.cpp --strategy=cannon --strict
sed -n '/^\/\* strategy cannon/,/^}/p' $out/cannon.cpp

step "The 60 x 60 product, sequential and on a 3 x 3 torus"
c++ -O2 $sample -o $out/sequential
build/bin/toroid-c++ -O2 $out/cannon.cpp -o $out/distributed
mpirun=(mpirun --oversubscribe -np 9)
((EUID != 0)) || mpirun+=(--allow-run-as-root)
$out/sequential | tee $out/expected.txt
TOROID_DISTRIBUTE=always TOROID_STATS=$out/stats.json "${mpirun[@]}" $out/distributed </dev/null |
  tee $out/actual.txt
cmp $out/expected.txt $out/actual.txt
echo "The results are the same."
grep -o '"bytes_sent": [0-9]*' $out/stats.json |
  awk '{ bytes += $2 } END { print NR " ranks sent " bytes " bytes in shifts." }'

step "The speed-up at 1000 x 1000"
cores=$(nproc)
build/bin/toroid-bench $sample --args=1000 --runs=2 --cores=$((cores < 4 ? cores : 4)) \
  --toroid-flags=-ftoroid-strategy=cannon
