// A second bug with the fingerprint of a known one does not pass in silence.
// RUN: %cc %s -o %t
// RUN: %status 66 %omnisan run --json %t.json -- %t
// RUN: %omnisan run --baseline %t.json -- %t 2>&1 | FileCheck %s --check-prefix=SAME --implicit-check-not=lines
// RUN: %omnisan run --baseline %t.json -- %t both 2>&1 | FileCheck %s
// SAME: no new findings, 1 known
#include <stdlib.h>

int main(int count, char** words) {
  (void)words;
  char* volatile block = malloc(8);
  // CHECK: is known at 1 but now shows at 2 lines
  // CHECK-NEXT: twins.c:[[@LINE+1]] in main
  block[8] = 1;
  // CHECK-NEXT: twins.c:[[@LINE+1]] in main
  if (count > 1) block[9] = 1;
  free(block);
  return 0;
}
