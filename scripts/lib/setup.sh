# Shared by the scripts: installs what is missing, and builds. All messages go to stderr.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

build_packages=(g++ cmake ninja-build zlib1g-dev libfmt-dev libeigen3-dev nlohmann-json3-dev
  libcli11-dev libboost-dev libprotozero-dev libunistring-dev libcsv-dev rapidjson-dev libdw-dev
  libisal-dev libzstd-dev libsqlite3-dev)
test_packages=(libbenchmark-dev python3-venv python3-dev)

say() { echo "stepbench: $*" >&2; }
die() { say "$*"; exit 2; }

installed() { dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null; }

# apt_install PACKAGE...: for "a|b", either will do. If neither is installed, it installs the first
# that apt knows.
apt_install() {
  if ! command -v apt-get >/dev/null; then
    say "no apt-get here; assuming that the equivalents of these are installed: $*"
    return
  fi
  local wanted choice missing=() chosen=() sudo=()
  for wanted in "$@"; do
    for choice in ${wanted//|/ }; do installed "$choice" && continue 2; done
    missing+=("$wanted")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]%%|*}"
    sudo=(sudo)
  fi
  say "installing with apt-get: ${missing[*]%%|*}"
  "${sudo[@]}" apt-get update -qq >&2 || say "apt-get update failed; trying the lists at hand"
  for wanted in "${missing[@]}"; do
    for choice in ${wanted//|/ }; do apt-cache show "$choice" 2>/dev/null | grep '^Version' >/dev/null && break; done
    chosen+=("$choice")
  done
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${chosen[@]}" >&2
}

# Ubuntu 22.04's default GCC is too old, so use its g++-12 package.
choose_compiler() {
  if [[ -z ${CXX:-} ]] && command -v g++ >/dev/null && (($(g++ -dumpversion | cut -d. -f1) < 12)); then
    apt_install g++-12
    export CXX=g++-12
  fi
}

# build PRESET TARGET [-DNAME=VALUE...]: configures only when needed, and is silent when up to date.
build() {
  local preset=$1 target=$2 option configure=
  local folder=$root/build/$preset
  shift 2
  mkdir -p "$folder"
  (
    flock 9  # two scripts at once must not build in one folder
    [[ -f $folder/build.ninja ]] || configure=1
    for option in "$@"; do
      option=${option#-D}
      grep -qsx "${option%%=*}:[A-Z]*=${option#*=}" "$folder/CMakeCache.txt" || configure=1
    done
    if [[ $configure ]]; then
      choose_compiler
      say "building in build/$preset"
      (cd "$root" && cmake --preset "$preset" --log-level=WARNING "$@")
    fi
    ninja -C "$folder" -j "$(nproc)" "$target" |
      sed -uE '/^ninja: (Entering|no work)|Re-checking globbed/d'
  ) 9>"$folder/.lock" >&2
}

# pip_install PYTHON REQUIREMENTS: does nothing if that file has not changed since the last install.
pip_install() {
  local stamp
  stamp=$(dirname "$1")/../.$(basename "$2").installed
  cmp -s "$2" "$stamp" && return
  say "installing with pip: $(grep -v '^#' "$2" | xargs)"
  "$1" -m pip install -q -r "$2" >&2
  cp "$2" "$stamp"
}

# venv_install NAME...: .venv, with scripts/requirements/NAME.txt.
venv_install() {
  [[ -x $root/.venv/bin/pip ]] || python3 -m venv "$root/.venv"
  local name
  for name in "$@"; do pip_install "$root/.venv/bin/python" "$root/scripts/requirements/$name.txt"; done
}

conda_tool() { command -v micromamba || command -v mamba || command -v conda; }

# conda_install NAME SPEC...: conda-forge packages, in .deps/NAME.
conda_install() {
  local prefix=$root/.deps/$1 tool
  shift
  [[ $(cat "$prefix/.specs" 2>/dev/null) == "$*" ]] && return
  tool=$(conda_tool) ||
    die "this needs micromamba, mamba or conda, to install from conda-forge: $*"
  say "installing from conda-forge into ${prefix#"$root"/}: $*"
  rm -rf "$prefix"
  "$tool" create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2
  echo "$*" >"$prefix/.specs"
}

install_linters() {
  conda_install linters clang-tools=22.1.0 clangxx=22.1.0
  conda_install biome biome=2.4.10
  venv_install test lint
}

# Holistic Trace Analysis, which scripts/speed compares with bench analyze. It gets a virtual
# environment of its own.
install_hta() {
  [[ -x $root/.deps/hta/bin/pip ]] || python3 -m venv "$root/.deps/hta"
  pip_install "$root/.deps/hta/bin/python" "$root/scripts/requirements/hta.txt"
}

# NVIDIA's headers and libraries, which the tests check the CUPTI tracer against.
install_cupti() {
  local list=$root/scripts/requirements/cupti.txt prefix=$root/.deps/cupti folder wheels
  cmp -s "$list" "$prefix/.installed" && return
  say "installing NVIDIA's CUPTI wheels into .deps/cupti"
  rm -rf "$prefix"
  grep -v '^#' "$list" | while read -r folder wheels; do
    # shellcheck disable=SC2086
    "$root/.venv/bin/python" -m pip install -q --no-deps --target "$prefix/$folder" $wheels >&2
  done
  cp "$list" "$prefix/.installed"
}

# Sets $clang to a Clang that is new enough, with its sanitizers. Debian 12's default is too old.
install_clang() {
  apt_install 'clang-16|clang-18|clang-19'
  clang=$(command -v clang++-16 || command -v clang++-18 || command -v clang++-19 || command -v clang++)
  apt_install "libclang-rt-$("$clang" -dumpversion | cut -d. -f1)-dev"
}

# A Python of another version than .venv's, to test one build folder with both.
install_other_python() {
  local version=3.12
  [[ $("$root/.venv/bin/python" -V) != "Python $version."* ]] || version=3.11
  conda_install other_python "python=$version"
}

# The newest release of each framework, whatever it is today, for the adapters' tests.
install_newest_frameworks() {
  conda_install newest python=3.13 pytorch-cpu pip
  pip_install "$root/.deps/newest/bin/python" "$root/scripts/requirements/newest.txt"
}

# A Python without the GIL, to test that importing stepbench leaves it off.
install_free_threaded_python() { conda_install free_threaded python-freethreading; }

# Nsight Systems' command line, which needs no GPU to export a report. It is under NVIDIA's licence,
# so only tests and scripts/speed use it.
install_nsys() { conda_install nsys --no-deps nsight-compute=2026.1.0.9; }

install_ittapi() { conda_install ittapi ittapi-static=3.26.7; }

install_onnxruntime() { conda_install onnxruntime 'onnxruntime-cpp=1.24.2=*cpu'; }

# A separate Python with conda-forge's CPU builds of the frameworks. PyPI's builds bring several GB of
# CUDA libraries.
install_frameworks() {
  conda_install frameworks python=3.11 pytorch-cpu=2.10 tensorflow-cpu=2.19.1 jax=0.9.0 \
    'jaxlib=*=cpu*' pip
  pip_install "$root/.deps/frameworks/bin/python" "$root/scripts/requirements/frameworks.txt"
}
