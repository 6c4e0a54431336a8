# shellcheck shell=bash
# Sourced by run and test: finds or installs what the build needs, and builds into $build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${BLOCKSCHED_BUILD_DIR:-$root/build}
packages=(g++ make cmake git ca-certificates libbenchmark-dev libeigen3-dev libfmt-dev nlohmann-json3-dev
  libcli11-dev libboost-dev libgtest-dev libgmock-dev)
# Where a CMake from pip goes.
PATH=$build/tools/cmake/data/bin:$PATH

say() { printf '%s\n' "$@" >&2; }

give_up() {
  say "$@" "On Debian or Ubuntu, this installs all but CUDA:" "  sudo apt-get install ${packages[*]}"
  exit 3
}

# Only as root, or where sudo asks for no password.
install_packages() {
  [[ -z ${BLOCKSCHED_NO_APT:-} ]] && command -v apt-get >/dev/null || return 0
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for package in "$@"; do
    [[ $package == cmake ]] && has_recent_cmake && continue
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *'ok installed'* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    sudo -n true 2>/dev/null || return 0
    apt=(sudo -n "${apt[@]}")
  fi
  say "Installing ${missing[*]}"
  { "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "${missing[@]}"; } >&2 ||
    say "apt-get failed; going on with what is here."
}

has_recent_cmake() {
  local version
  version=$(cmake --version 2>/dev/null | awk 'NR == 1 { print $3 }') || return 1
  printf '3.24\n%s\n' "$version" | sort --version-sort --check=quiet
}

configure() {
  install_packages "${packages[@]}" # What stays missing, CMake fetches.
  command -v "${CXX:-c++}" >/dev/null || give_up "There is no C++ compiler. GCC 12 or newer is needed."
  command -v make >/dev/null || [[ -n ${CMAKE_GENERATOR:-} ]] || give_up "There is no make."
  if ! has_recent_cmake; then
    say "There is no CMake 3.24 or newer; installing one into $build/tools"
    python3 -m pip install --quiet --target "$build/tools" cmake >&2 || true
    hash -r
    has_recent_cmake || give_up "CMake 3.24 or newer is missing, and pip could not install it."
  fi
  local flags
  read -ra flags <<<"${BLOCKSCHED_CMAKE_FLAGS:-}"
  if ! cmake -S "$root" -B "$build" "${flags[@]}" >&2; then
    rm -f "$build/CMakeCache.txt" # Or the next try would keep the compiler that just failed.
    give_up "CMake failed; its message is above. A library that is not installed is fetched, which needs git and a network."
  fi
}

# Builds the given target. A build without CUDA is configured again, in case a toolkit has come since.
build_target() {
  [[ -x $build/blocksched_bench ]] || configure
  # A compiler takes up to 1 GiB, and a login node has more cores than one user should take.
  local jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(($(nproc) < 16 ? $(nproc) : 16))}
  cmake --build "$build" --parallel "$jobs" --target "$1" >&2 || give_up "The build failed; the message is above."
}

# What reports need. The drawing looks in the folder given to pip, so this needs no root and changes no other Python.
install_drawing() {
  local python=${BLOCKSCHED_PYTHON:-python3} share=$build/share/blocksched tag
  "$python" -B "$share/draw.py" 2>/dev/null && return 0
  say "Installing matplotlib and Jinja2"
  { tag=$("$python" -c 'import sys; print(sys.implementation.cache_tag)') &&
    PIP_ROOT_USER_ACTION=ignore "$python" -m pip install --quiet --no-warn-conflicts --retries 1 \
      --target "$share/packages/$tag" matplotlib jinja2; } >&2 ||
    install_packages python3-matplotlib python3-jinja2
}
