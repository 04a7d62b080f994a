#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Arguments go to ctest.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${BUILD_PACKAGES[@]}" autoconf automake chromium file git iproute2 \
  libmpich-dev libopenblas-dev libscalapack-openmpi-dev libtool man-db mpich pkgconf zsh
# shellcheck disable=SC2119
build
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
