// A finding ends a fuzzer, which saves the input that caused it.
// RUN: rm -rf %t && mkdir %t && cd %t && %cc -O1 -fsanitize=fuzzer %s -o fuzzer
// RUN: %status 66 ./fuzzer -seed=1 -runs=1000000 2>&1 | FileCheck %s
// RUN: %status 66 ./fuzzer crash-* 2>&1 | grep 'SUMMARY: OmniSanitizer: heap-buffer-overflow'
// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow {{.*}} in LLVMFuzzerTestOneInput
// CHECK: Test unit written to ./crash-
#include <stddef.h>
#include <stdint.h>

static volatile uint8_t sink;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size >= 2 && data[0] == 'o' && data[1] == 'k') sink = data[size];
  return 0;
}
