#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# libuv's tests, each in a process of its own.

build() {
  configure_cmake libuv1 -DLIBUV_BUILD_BENCH=OFF
  ninja -C build -j "$jobs" uv_run_tests_a
}

run() {
  UV_TEST_TIMEOUT_MULTIPLIER=4 run_test tests env -C source "$PWD/build/uv_run_tests_a"
}
