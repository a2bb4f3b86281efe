#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# LevelDB's unit tests, with Debian's static GoogleTest and snappy.

build() {
  configure_cmake leveldb -DLEVELDB_BUILD_BENCHMARKS=OFF
  ninja -C build -j "$jobs"
}

run() {
  mkdir -p scratch
  TEST_TMPDIR=$PWD/scratch run_programs build/*_test
}
