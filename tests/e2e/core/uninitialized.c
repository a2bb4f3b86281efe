// The origin chain and its bounds, and what does not count as a use.
// RUN: %cc -O0 %s -o %t
// RUN: %status 66 %t chain 2>&1 | FileCheck %s --check-prefixes=CHECK,ALL
// RUN: env OMNISAN_OPTIONS=origin_history_size=2 %status 66 %t chain 2>&1 | FileCheck %s --check-prefixes=CHECK,SHORT
// RUN: %status 66 %t per_stack 2>&1 | FileCheck %s --check-prefix=STORED
// RUN: env OMNISAN_OPTIONS=origin_history_per_stack_limit=1 %status 66 %t per_stack 2>&1 | FileCheck %s --check-prefix=DROPPED
// RUN: %status 66 %t scalar 2>&1 | FileCheck %s --check-prefix=SCALAR
// RUN: %status 66 %t by_value 2>&1 | FileCheck %s --check-prefix=BY-VALUE
// RUN: %t harmless
// RUN: %cc -O2 %s -o %t
// RUN: %status 66 %t chain 2>&1 | FileCheck %s --check-prefixes=CHECK,ALL
// RUN: %status 66 %t by_value 2>&1 | FileCheck %s --check-prefix=BY-VALUE
// RUN: %status 66 %t ordered 2>&1 | FileCheck %s --check-prefix=ORDERED
// RUN: %t harmless
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))

struct Wide {
  long set[4], unset;
};

static volatile int sink;
int first, second, third;
void* volatile kept[2];

KEEP void store_first(const int* from) { first = *from; }
KEEP void store_second(void) { second = first + 1; }
KEEP void store_third(void) { memcpy(&third, &second, sizeof third); }

KEEP void decide(const int* value) {
  for (int round = 0; round < 3; round++) {
    if (*value == 3) sink = 1;
  }
}

// CHECK: ERROR: OmniSanitizer: use-of-uninitialized-value
// CHECK: #0 {{.*}} in decide {{.*}}uninitialized.c:[[@LINE-5]]
// CHECK: stored to memory at
// CHECK-NEXT: in store_third
// ALL: stored to memory at
// ALL-NEXT: in store_second {{.*}}uninitialized.c:[[@LINE-14]]
// ALL: stored to memory at
// ALL-NEXT: in store_first
// SHORT-NOT: stored to memory at
// SHORT: Some stores are left out here
// CHECK: created by a heap allocation
// CHECK-NEXT: in malloc
// CHECK-NEXT: in main
// CHECK: SUMMARY: OmniSanitizer: use-of-uninitialized-value {{.*}}uninitialized.c:{{[0-9]+}} in decide
// CHECK-NOT: SUMMARY

// STORED: in store_first
// DROPPED-NOT: in store_first
// DROPPED: created by a heap allocation

// SCALAR: allocation of 'never_set' in the stack frame of use_scalar, declared at {{.*}}uninitialized.c:[[@LINE+2]]
KEEP void use_scalar(void) {
  int never_set;
  if (never_set) sink = 1;
}

// BY-VALUE: #0 {{.*}} in use_wide
// BY-VALUE: created by a heap allocation
KEEP void use_wide(struct Wide wide) {
  if (wide.set[3] == 0 && wide.unset == 1) sink = 1;
}

// ORDERED: SUMMARY: OmniSanitizer: use-of-uninitialized-value {{.*}} in is_small
KEEP void is_small(const int* value) {
  if (*value < 1000) sink = 1;
}

// The initialised bits decide each of these branches.
KEEP void judge_by_set_bits(const unsigned* low_byte_set, const int* high_byte_set) {
  if (*low_byte_set == 0) sink = 1;
  if (*low_byte_set & 2) sink = 2;
  if (*high_byte_set < 0) sink = 3;
}

int main(int argc, char** argv) {
  int* unset = kept[0] = malloc(sizeof(struct Wide));
  int* other = kept[1] = malloc(sizeof(int));
  if (strcmp(argv[1], "chain") == 0) store_first(unset), store_second(), store_third(), decide(&third);
  if (strcmp(argv[1], "scalar") == 0) use_scalar();
  if (strcmp(argv[1], "per_stack") == 0) {
    for (int index = 0; index < argc; index++) store_first(kept[index]);
    decide(&first);
  }
  if (strcmp(argv[1], "by_value") == 0) use_wide(*(struct Wide*)memset(unset, 0, 4 * sizeof(long)));
  if (strcmp(argv[1], "ordered") == 0) *(char*)unset = 1, is_small(unset);
  if (strcmp(argv[1], "harmless") == 0) {
    store_first(unset), store_second();
    *(char*)unset = 1, ((char*)other)[3] = 1;
    judge_by_set_bits((unsigned*)unset, other);
    struct Wide* wide = kept[0];
    if (sscanf("7", "%ld", &wide->unset) != 1 || wide->unset != 7) return 1;
  }
}
