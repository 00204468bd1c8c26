# shellcheck shell=bash
# Sourced by the other scripts: installs Debian packages, and builds into build/.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

build_packages=(
  cmake g++ ninja-build
  libboost-graph-dev libboost-iostreams-dev libcli11-dev libexpat1-dev libfast-float-dev libfmt-dev
  libhwloc-dev libhwy-dev libmetis-dev libopenblas-dev libopenmpi-dev libpng-dev libtbb-dev
  libutf8proc-dev libxxhash-dev nlohmann-json3-dev openmpi-bin
)
# shellcheck disable=SC2034 # for the scripts that run tests
test_packages=(gfortran iproute2 libgmock-dev libgtest-dev libmpfr-dev python3-numpy python3-pytest time)

# install_missing PACKAGE...: where it cannot install, it lists them and leaves the verdict to CMake,
# because a cluster may have them as modules.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "This is no Debian or Ubuntu. Install its equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || sudo -v; }; then
      echo "As root, run: apt-get install ${missing[*]}" >&2
      return
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  # One unreachable source fails the update, though the others may have all that we need.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build [CMAKE_OPTION...]: builds all, or only what the array `build_targets` lists.
build_targets=(all)
build() {
  install_missing "${build_packages[@]}"
  local generator=()
  if [[ ! -e build/CMakeCache.txt ]] && command -v ninja >/dev/null; then
    generator=(-G Ninja)
  fi
  cmake -S . -B build "${generator[@]}" --log-level=WARNING "$@"
  cmake --build build --parallel "$(nproc)" --target "${build_targets[@]}"
}

# Sets `python_options`, with which CMake builds the Python package for a Python that can test it.
# nanobind comes from PyPI. Where that cannot be reached, the package is left out.
# shellcheck disable=SC2034
find_python_tools() {
  install_missing python3-dev python3-mpi4py python3-venv
  local python tools=$PWD/build/nanobind
  python_options=(-DKINPLACE_PYTHON=OFF)
  for python in python3 /usr/bin/python3; do
    "$python" -c 'import mpi4py, numpy, pytest' 2>/dev/null || continue
    [[ -x $tools/bin/pip ]] || "$python" -m venv "$tools" || break
    "$tools/bin/pip" install --quiet --retries 1 --constraint .ci/requirements.txt nanobind || break
    python_options=(-DKINPLACE_PYTHON=ON -DPython_EXECUTABLE="$(command -v "$python")"
      -Dnanobind_DIR="$("$tools/bin/python" -m nanobind --cmake_dir)")
    return
  done
  echo "kinplace.mpi is not tested: that needs mpi4py, and nanobind from PyPI." >&2
}

# Later builds go through ccache, so that one of the same sources in another folder compiles nothing.
use_compiler_cache() {
  install_missing ccache
  export CCACHE_DIR=${CCACHE_DIR:-$PWD/build/ccache} CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
  export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
}

# For a CI machine: Slurm, HTCondor's tools and Open MPI 5, without which some tests are skipped.
# Those tests start their own daemons, so the packages are not allowed to start any.
install_schedulers() (
  if ((EUID == 0)); then
    if [[ ! -e /usr/sbin/policy-rc.d ]]; then
      trap 'rm /usr/sbin/policy-rc.d' EXIT
      printf '#!/bin/sh\nexit 101\n' | install /dev/stdin /usr/sbin/policy-rc.d
    fi
    install_missing slurm-client slurmctld slurmd
  fi
  if command -v micromamba >/dev/null && [[ ! -d build/htcondor/bin ]]; then
    micromamba create --quiet --yes --prefix "$PWD/build/htcondor" -c conda-forge 'htcondor-utils>=25'
  fi
  if command -v micromamba >/dev/null && [[ ! -d build/openmpi5/bin ]]; then
    micromamba create --quiet --yes --prefix "$PWD/build/openmpi5" -c conda-forge 'openmpi=5'
  fi
)

# Open MPI refuses root, and more ranks than cores, unless told otherwise.
allow_any_mpirun() {
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
  export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
}
