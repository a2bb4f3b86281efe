#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# libuv's tests, each in a process of its own.

# These address other hosts or ask a name server.
left_out='tcp_connect_timeout|tcp_close_while_connecting|udp_connect|udp_send_hang_loop|udp_multicast|getaddrinfo_fail'
left_out+='|getnameinfo|threadpool_cancel_get'
# These need the user root, whom the tests' namespace does not have.
left_out+='|fs_chown|spawn_set[ug]id_fails'
# shellcheck disable=SC2034 # for run_test
skip_status=7

build() {
  configure_cmake libuv1 -DLIBUV_BUILD_BENCH=OFF
  ninja -C build -j "$jobs" uv_run_tests_a
}

run() {
  local name
  for name in $(build/uv_run_tests_a --list | cut -d ' ' -f 1 | grep -Ev "^($left_out)"); do
    UV_TEST_TIMEOUT_MULTIPLIER=4 run_test "$name" env -C source "$PWD/build/uv_run_tests_a" "$name"
  done
}
