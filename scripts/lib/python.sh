# Builds the Python package in build/release/python, for the scripts. Needs setup.sh.
# shellcheck shell=bash

module_suffix() { "$1" -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))'; }

# build_python [PYTHON]: the module for each version of Python has its own file name, so one
# does not replace another.
build_python() {
  apt_install python3-venv python3-dev
  venv_install python
  local python=$root/.venv/bin/python nanobind
  nanobind=$("$python" -m nanobind --cmake_dir)
  if (($#)) && [[ $(module_suffix "$1") != "$(module_suffix "$python")" ]]; then
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 10))' || die "$1 is older than Python 3.10"
    python=$1
  fi
  build release stepbench_python -DSTEPBENCH_PYTHON=ON "-DPython_EXECUTABLE=$python" \
    "-Dnanobind_DIR=$nanobind"
}

# build_python_of COMMIT: that commit's package, in .deps/COMMIT, to measure beside this one.
build_python_of() {
  local folder=$root/.deps/$1
  if [[ ! -d $folder ]]; then
    git -C "$root" cat-file -e "$1^{commit}" || die "this needs commit $1: run git fetch --unshallow"
    git -C "$root" archive --prefix=".deps/$1/" "$1" | tar -xC "$root"
    ln -s "$root/.venv" "$folder/.venv"
  fi
  (root=$folder && build_python)
}

# Whether bench's arguments, or a config file among them, name a workload in a Python file.
names_python_workload() {
  local word previous=
  for word in "$@"; do
    [[ $previous == --config ]] && word=--config=$word
    [[ $previous == --workload ]] && word=--workload=$word
    [[ $word == --workload=*.py || $word == *.py:* || $word == ?(--|--vary=)workload=*:* ]] && return
    [[ $word == --config=* ]] && grep -qsE '\.py:|"workload"\s*:\s*"[^"]*:' -- "${word#*=}" && return
    previous=$word
  done
  return 1
}

# Runs bench in the active virtual or conda environment, or else in .venv. It installs nothing in
# the user's environment.
exec_python_bench() {
  local python=${VIRTUAL_ENV:-${CONDA_PREFIX:-}}/bin/python
  if [[ $python != /bin/python && -x $python ]]; then
    build_python "$python"
  else
    build_python
    python=$root/.venv/bin/python
  fi
  PYTHONPATH=$root/build/release/python${PYTHONPATH:+:$PYTHONPATH} exec "$python" -m stepbench "$@"
}
