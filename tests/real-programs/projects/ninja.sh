#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# Ninja's unit tests.

build() {
  configure_cmake ninja-build
  ninja -C build -j "$jobs" ninja_test
}

run() { run_test tests env -C build ./ninja_test; }
