#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# WebSocket++'s tests of clients and servers in threads, on Debian's Boost.Thread, Boost.Test and OpenSSL.

build() {
  level+=' -Wno-enum-constexpr-conversion' # without which clang 19 rejects Boost 1.74
  configure_cmake websocketpp -DBUILD_TESTS=ON
  ninja -C build -j "$jobs" test_transport test_transport_asio_timers
}

run() { run_programs build/bin/test_transport{,_asio_timers}; }
