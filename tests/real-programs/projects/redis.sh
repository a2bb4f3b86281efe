#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# The Redis server with two I/O threads, under its own benchmark, and a save from a forked child.

build() {
  copy_source redis
  make -C source/src -j "$jobs" redis-server CC=omnisan-cc MALLOC=libc USE_SYSTEMD=no OPTIMIZATION="$level"
}

run() {
  rm -f redis.sock dump.rdb
  source/src/redis-server --port 0 --unixsocket redis.sock --io-threads 2 --io-threads-do-reads yes --save '' \
    >logs/server 2>&1 &
  local server=$!
  until [ -S redis.sock ]; do
    kill -0 "$server"
    sleep 0.2
  done
  run_test benchmark redis-benchmark -s redis.sock -q -c 20 -P 8 -n 5000 -r 2000 -d 100 \
    -t set,get,incr,lpush,lpop,sadd,hset,zadd,mset
  redis-cli -s redis.sock bgsave
  while redis-cli -s redis.sock info persistence | grep -q 'rdb_bgsave_in_progress:1'; do sleep 0.2; done
  redis-cli -s redis.sock shutdown nosave
  wait "$server"
  run_test saved test -s dump.rdb
}
