#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# libevent's regression tests on epoll, with threads and Debian's OpenSSL.

# These address other hosts or ask a name server.
left_out=(dns/.. http/{,https_}connection_fail)
# These fail with OpenSSL 3 under any compiler: https://github.com/libevent/libevent/issues/1212
left_out+=(http/https_{incomplete,incomplete_timeout,chunk_out})
left_out+=(ssl/bufferevent_{socketpair,renegotiate_socketpair,socketpair_startopen}_dirty_shutdown)

build() {
  configure_cmake libevent -DEVENT__LIBRARY_TYPE=STATIC -DEVENT__DISABLE_BENCHMARK=ON -DEVENT__DISABLE_SAMPLES=ON
  ninja -C build -j "$jobs" regress test-{changelist,eof,closed,fdleak,init,time,weof}
}

run() {
  run_programs build/bin/test-{changelist,eof,closed,fdleak,init,time,weof}
  run_test regress build/bin/regress "${left_out[@]/#/:}"
}
