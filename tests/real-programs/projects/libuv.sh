#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# libuv's tests, each in a process of its own, but for those that address other hosts or ask a name server.

outward='^(tcp_connect_timeout|tcp_close_while_connecting|udp_connect|udp_send_hang_loop|udp_multicast|getaddrinfo_fail'
outward+='|getnameinfo|threadpool_cancel_get)'

build() {
  configure_cmake libuv1 -DLIBUV_BUILD_BENCH=OFF
  ninja -C build -j "$jobs" uv_run_tests_a
}

run() {
  local name
  for name in $(build/uv_run_tests_a --list | cut -d ' ' -f 1 | grep -Ev "$outward"); do
    UV_TEST_TIMEOUT_MULTIPLIER=4 run_test "$name" env -C source "$PWD/build/uv_run_tests_a" "$name"
  done
}
