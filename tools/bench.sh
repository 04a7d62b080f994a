#!/usr/bin/env bash
# Times programs under gcc, Polly and toroid: all workloads, or the programs and lists that are named.
# Options go to toroid-bench; see docs/performance.md.
set -euo pipefail
caller=$PWD
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"
root=$PWD

build toroid-bench >&2
# The recorded figures hold only for the workloads as they are.
[[ $* == *--args* || $* == *--flags* || $* == *--cores* ]] ||
  set -- --recorded="$root/samples/workloads/peers.csv" "$@"
[[ " $* " =~ \.(c|cpp|txt)\  ]] || set -- "$@" "$root"/samples/workloads/*.c{,pp}
cd "$caller"
"$root/build/bin/toroid-bench" "$@"
