#!/usr/bin/env bash
# Times two library routines, with two threads and on two ranks, beside their loops under gcc and Polly.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

build toroid_cc toroid_cxx >&2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
flags=(-O3 -march=native -mprefer-vector-width=512)
renames=(-Ddiffuse=peer_diffuse -Dmultiply=peer_multiply)
polly=(-fopenmp -mllvm -polly -mllvm -polly-parallel -mllvm -polly-vectorizer=stripmine)

for name in product heat; do
  build/bin/toroid --library samples/library/$name.c -o "$work/${name}_mpi.c"
  TOROID_CC=mpicc build/bin/toroid-cc "${flags[@]}" -DTOROID_FUSE -c "$work/${name}_mpi.c" -o "$work/routine_$name.o"
  gcc "${flags[@]}" "${renames[@]}" -c samples/library/$name.c -o "$work/gcc_$name.o"
  clang-19 "${flags[@]}" "${renames[@]}" "${polly[@]}" -c samples/library/$name.c -o "$work/polly_$name.o"
done
for peer in gcc polly; do
  TOROID_CXX=mpicxx build/bin/toroid-c++ -O2 -I"$work" samples/library/beside_loops.cpp \
    "$work"/{routine,"$peer"}_*.o -o "$work/$peer" -fopenmp
done

launcher=(mpirun --bind-to none)
((EUID != 0)) || launcher+=(--allow-run-as-root)
# The loops of heat.c keep a whole plate on the stack.
ulimit -s unlimited
# measure COLUMN RANKS THREADS PEER ARGUMENTS...
measure() { echo "$1 $(OMP_NUM_THREADS=$3 "${launcher[@]}" -np "$2" "$work/$4" "${@:5}")"; }

printf '| routine | gcc (s) | Polly | threads | ranks |\n| --- | --: | --: | --: | --: |\n'
for job in "product 2000" "heat 3000"; do
  read -r name n <<<"$job"
  for _ in 1 2 3; do
    measure 1 1 1 gcc "$name" loops "$n"
    measure 2 1 2 polly "$name" loops "$n"
    measure 3 1 2 gcc "$name" routine "$n"
    measure 4 2 1 gcc "$name" routine "$n"
  done | awk -v job="$job" '
    NR > 1 && $3 != sum { print "the results differ" > "/dev/stderr"; exit 1 }
    { sum = $3; if (!($1 in best) || $2 < best[$1]) best[$1] = $2 }
    END { printf "| %s | %.3f | %.2f | %.2f | %.2f |\n", job, best[1], best[1] / best[2], best[1] / best[3], best[1] / best[4] }'
done
