#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# memcached's protocol tests, on Debian's libevent.

build() {
  copy_source memcached
  cd source || return
  [ -e Makefile ] || { autoreconf -i && with_compiler ./configure --disable-coverage --disable-docs; }
  make -j "$jobs" memcached-debug testapp timedrun
}

run() {
  run_test testapp env -C source ./testapp
  local script
  for script in getset cas incrdecr flags multiversioning noreply touch udp unixsocket lru lru-crawler lru-maintainer \
    slabs_reassign stats watcher metaget; do
    run_test "$script" env -C source prove "t/$script.t"
  done
}
