#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# The tests of KDE's job scheduler, on Debian's Qt 5.

build() {
  configure_cmake threadweaver
  ninja -C build -j "$jobs" autotests/all
}

run() {
  local program functions
  for program in build/bin/ThreadWeaver*Test*; do
    # That one hangs when its jobs are quick: it handles the signal to quit its loop before it has entered the loop.
    mapfile -t functions < <("$program" -functions | tr -d '()' | grep -vx CollectionDependenciesTest)
    run_test "${program##*/}" "$program" "${functions[@]}"
  done
}
