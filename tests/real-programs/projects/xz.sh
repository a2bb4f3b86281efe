#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# The tests of liblzma, and a round trip through the threaded coders of xz.

build() {
  copy_source xz-utils
  with_compiler cmake -S source -B build -DCMAKE_BUILD_TYPE=None # its rules do not work with Ninja
  make -C build -j "$jobs"
}

run() {
  run_test tests ctest --test-dir build
  cat source/src/liblzma/*/*.c >text
  run_test compress build/xz --force --keep -1 --threads=3 --block-size=64KiB text
  run_test decompress build/xz --decompress --stdout --threads=3 text.xz
  run_test same cmp text logs/decompress
}
