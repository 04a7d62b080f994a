# shellcheck shell=bash
# Sourced by the other scripts: installs missing Debian packages and builds into build/.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

BUILD_PACKAGES=(build-essential cmake ninja-build clang-19 libclang-19-dev libclang-cpp19-dev
  llvm-19-dev libisl-dev libgmp-dev libopenmpi-dev openmpi-bin libomp-19-dev catch2)

install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Builds the given targets, or all of them.
build() {
  local generator=(-G Ninja)
  install_packages "${BUILD_PACKAGES[@]}"
  [[ ! -e build/CMakeCache.txt ]] || generator=()
  cmake -S . -B build "${generator[@]}" --log-level=WARNING \
    -DTOROID_WARNINGS_AS_ERRORS="${TOROID_WARNINGS_AS_ERRORS:-OFF}"
  cmake --build build --parallel "$(nproc)" ${1:+--target "$@"}
}
