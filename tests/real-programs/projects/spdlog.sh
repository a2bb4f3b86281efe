#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# spdlog's unit tests, with its thread pool, on Debian's fmt.

build() {
  configure_cmake spdlog -DSPDLOG_BUILD_TESTS=ON -DSPDLOG_BUILD_EXAMPLE=OFF -DSPDLOG_FMT_EXTERNAL=ON
  ninja -C build -j "$jobs"
}

run() { run_test tests env -C build tests/spdlog-utests; }
