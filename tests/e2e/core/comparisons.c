// Optimised code tells exactly whether unset bits decide a comparison, whichever side they come from.
// RUN: %cc -O2 %s -o %t && %status 66 %t 2>&1 | FileCheck %s --implicit-check-not=SUMMARY
// RUN: %cc -O2 -fno-omnisan-optimize %s -o %t && %status 66 %t 2>&1 | FileCheck %s --implicit-check-not=SUMMARY
#include <stdlib.h>

static volatile int sink;

// Only the low byte is set.
static unsigned* low_byte(unsigned char value) {
  unsigned* volatile word = malloc(sizeof(unsigned));
  *(volatile unsigned char*)word = value;
  return word;
}

#define COMPARISON(name, condition)                                                        \
  __attribute__((noinline)) static void name(unsigned* volatile a, unsigned* volatile b) { \
    const unsigned left = *a, right = *b;                                                  \
    if (condition) sink = 1;                                                               \
    free(a);                                                                               \
    free(b);                                                                               \
  }

COMPARISON(decided_by_set_bits, (left ^ right) == 0x100)
COMPARISON(masked_off, ((left >> 1 | right) & 0x3f) == 5)
COMPARISON(left_is_unset, (left >> 8 ^ right) == 7)
COMPARISON(right_is_unset, (left ^ right >> 8) == 7)

int main(void) {
  decided_by_set_bits(low_byte(1), low_byte(2));
  masked_off(low_byte(1), low_byte(2));
  // CHECK: SUMMARY: {{.*}}use-of-uninitialized-value {{.*}} in left_is_unset
  left_is_unset(low_byte(1), calloc(1, sizeof(unsigned)));
  // CHECK: SUMMARY: {{.*}}use-of-uninitialized-value {{.*}} in right_is_unset
  right_is_unset(calloc(1, sizeof(unsigned)), low_byte(1));
  return 0;
}
