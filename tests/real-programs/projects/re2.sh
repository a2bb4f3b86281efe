#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# RE2's unit tests.

list_tests() { mapfile -t tests < <(sed -n '/^TESTS=/,/^$/s/^\t\(obj[a-z0-9_/]*\).*/\1/p' source/Makefile); }

build() {
  copy_source re2
  list_tests
  # Debian leaves out the generated tables.
  make -C source -j "$jobs" REBUILD_TABLES=1 CXX=omnisan-c++ CXXFLAGS="$level -g" "${tests[@]}"
}

run() {
  list_tests
  run_programs "${tests[@]/#/source/}"
}
