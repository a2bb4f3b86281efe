#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# libevent's regression tests on epoll, with threads and Debian's OpenSSL.

build() {
  configure_cmake libevent -DEVENT__LIBRARY_TYPE=STATIC -DEVENT__DISABLE_BENCHMARK=ON -DEVENT__DISABLE_SAMPLES=ON
  ninja -C build -j "$jobs" regress test-{changelist,eof,closed,fdleak,init,time,weof}
}

run() {
  run_programs build/bin/test-{changelist,eof,closed,fdleak,init,time,weof}
  # Left out are those that address other hosts or ask a name server.
  run_test regress build/bin/regress :dns/.. :http/connection_fail :http/https_connection_fail
}
