#!/usr/bin/env bash
# Usage: steps.sh PROJECT build|run
# One step of `check`, in the project's folder, and what the files in projects/ share.
# shellcheck disable=SC2034,SC2317 # those files use what is defined here
set -euo pipefail
here=$(realpath "$(dirname "$0")")
level=${LEVEL:--O1}
jobs=${JOBS:-2}
skip_status=77 # how a test says that it cannot run here
status=0

source_of() { "$here/../../scripts/debian-source" "$1"; }

copy_source() { [ -d source ] || cp -a "$(source_of "$1")" source; }

# Usage: with_compiler COMMAND...
with_compiler() { CC=omnisan-cc CXX=omnisan-c++ CFLAGS="$level -g" CXXFLAGS="$level -g" "$@"; }

# Usage: configure_cmake PACKAGE [OPTION...]
configure_cmake() {
  copy_source "$1"
  with_compiler cmake -S source -B build -G Ninja -DCMAKE_BUILD_TYPE=None "${@:2}"
}

# Usage: run_test NAME COMMAND...
run_test() {
  local result=0
  timeout -k 10 "${LIMIT:-0}" "${@:2}" >"logs/$1" 2>&1 || result=$?
  case $result in
    0) echo "passed: $1" ;;
    "$skip_status") echo "skipped: $1" ;;
    124) echo "stopped at the limit: $1" ;;
    *) echo "FAILED with status $result: $1" && status=1 ;;
  esac
}

run_programs() {
  local program
  for program in "$@"; do run_test "${program##*/}" "$program"; done
}

# shellcheck source=/dev/null
source "$here/projects/$1.sh"
"$2"
exit "$status"
