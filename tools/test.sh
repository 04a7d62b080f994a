#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Arguments go to ctest.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

# shellcheck disable=SC2119
build
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
