#!/usr/bin/env bash
# Checks the format of all code and runs clang-tidy and shellcheck. Needs a configured build/.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages clang-format-19 clang-tidy-19 shellcheck
# The programs under samples/ and in the other folders of test/ are input, written as users write.
mapfile -t files < <(find src include tools test -type d -path 'test/*' ! -path test/support \
  ! -path test/random -prune -o \( -name '*.cpp' -o -name '*.h' \) -print)
clang-format-19 --dry-run --Werror "${files[@]}"
shellcheck tools/*.sh tools/completion/*.bash .ci/run

# clang-tidy cannot read gcc's precompiled headers.
cmake -S . -B build/lint -G Ninja --log-level=WARNING -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
cmake --build build/lint --target toroid_tidy_scope
printf '%s\n' "${files[@]}" | grep '\.cpp$' |
  xargs -P "$(nproc)" -n 1 clang-tidy-19 -p build/lint --quiet \
    --load=build/lint/lib/libtoroid_tidy_scope.so --checks=toroid-skip-system-headers 2>&1 |
  { grep -v 'warnings\? generated' || true; }
