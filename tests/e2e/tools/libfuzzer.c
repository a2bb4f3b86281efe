// A finding ends a fuzzer, which saves the input that caused it.
// RUN: rm -rf %t && mkdir %t && cd %t && %cc -O1 -fsanitize=fuzzer %s -o fuzzer
// RUN: %status 66 ./fuzzer -seed=1 -runs=1000000 2>&1 | FileCheck %s
// RUN: %status 66 ./fuzzer crash-* 2>&1 | grep 'SUMMARY: OmniSanitizer: heap-buffer-overflow'
// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow {{.*}} in LLVMFuzzerTestOneInput
// CHECK: Test unit written to ./crash-
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static volatile uint8_t sink;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // Chance would not find these, so the fuzzer has to be shown the comparison.
  if (size >= 12 && memcmp(data, "open, sesame", 12) == 0) sink = data[size];
  return 0;
}
