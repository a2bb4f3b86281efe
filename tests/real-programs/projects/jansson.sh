#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# Jansson's tests of its interface, and of valid and invalid JSON.

build() {
  configure_cmake jansson -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF
  ninja -C build -j "$jobs"
}

run() { run_test tests ctest --test-dir build; }
