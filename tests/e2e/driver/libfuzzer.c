// -fsanitize=fuzzer links libFuzzer, which drives a correct target with no finding.
// RUN: %cc -O1 -fsanitize=fuzzer,address %s -o %t
// RUN: %t -seed=1 -runs=200 2>&1 | FileCheck %s --implicit-check-not=OmniSanitizer
// CHECK: INITED cov:
// CHECK: Done 200 runs
#include <stddef.h>
#include <stdint.h>

static volatile size_t spaces;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (size_t index = 0; index < size; ++index)
    if (data[index] == ' ') spaces = spaces + 1;
  return 0;
}
