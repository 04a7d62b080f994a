#!/usr/bin/env bash
# Times a library routine beside ScaLAPACK's pdgemm on the same block-cyclic arrays, on two ranks.
# pdgemm gets its best grid, block size and OpenBLAS kernel. Usage: tools/bench_pdgemm.sh [n]
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

n=${1:-4000}
install_packages libscalapack-openmpi-dev libopenblas-dev
build toroid toroid_runtime >&2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build/bin/toroid --library samples/library/product.c -o "$work/product_mpi.c"
TOROID_CC=mpicc build/bin/toroid-cc -O3 -march=native -mprefer-vector-width=512 -DTOROID_FUSE \
  -I"$work" "$work/product_mpi.c" samples/library/beside_pdgemm.c -o "$work/both" \
  -lscalapack-openmpi -lm

# OpenBLAS often does not know a new processor, so each kernel that it can run is named in turn.
kernels=("")
grep -qw avx2 /proc/cpuinfo && kernels+=(Haswell)
grep -qw avx512f /proc/cpuinfo && kernels+=(SkylakeX)
launcher=(mpirun -np 2)
((EUID != 0)) || launcher+=(--allow-run-as-root)

# Prints the kernel, the grid's rows, the block size, both times and toroid's peak bytes on a rank.
measure() {
  env -u OPENBLAS_L2_SIZE -u OPENBLAS_CORETYPE ${1:+OPENBLAS_CORETYPE=$1} OMP_NUM_THREADS=1 \
    OPENBLAS_NUM_THREADS=1 TOROID_STATS="$work/stats" "${launcher[@]}" "$work/both" "$n" "$3" "$2" 3 \
    2>"$work/times" >/dev/null
  echo "${1:-default} $2 $3 $(awk '/^(toroid|pdgemm):/ { printf "%s ", $2 }' "$work/times")" \
    "$(grep -o '"peak_bytes": [0-9]*' "$work/stats" | sort -k2 -n | tail -1 | cut -d' ' -f2)"
}

best=$(for kernel in "${kernels[@]}"; do measure "$kernel" 1 256; done | sort -k5 -g | head -1)
kernel=${best%% *}
for rows in 1 2; do
  for block in 64 128 256 512 1000; do measure "${kernel#default}" "$rows" "$block"; done
done | awk -v n="$n" '
  BEGIN { print "| kernel | grid | block | toroid (s) | pdgemm (s) | peak / share |\n| --- | --- | --: | --: | --: | --: |" }
  { printf "| %s | %dx%d | %d | %.3f | %.3f | %.2f |\n", $1, $2, 2 / $2, $3, $4, $5, $6 / (3 * n * n * 8 / 2) }
  NR == 1 || $5 < theirs { theirs = $5; ours = $4 }
  END { printf "\nAt the best setting of pdgemm, toroid is %.2f times as fast.\n", theirs / ours }'
