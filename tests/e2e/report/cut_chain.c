// A long chain of stores keeps its root and the stores nearest the use, and says where it is cut. That holds also
// after a loop that has moved the value too often to be recorded.
// RUN: %cc %s -o %t
// RUN: %status 66 %t 10 2>&1 | FileCheck %s
// RUN: %status 66 %t 100000 2>&1 | FileCheck %s
#include <stdlib.h>

long cells[2];
long setting;

int main(int count, char** words) {
  long* fresh = malloc(sizeof *fresh);
  cells[0] = *fresh;
  free(fresh);
  for (long round = strtol(words[count - 1], NULL, 10); round > 0; --round) {
    cells[1] = cells[0];
    cells[0] = cells[1];
  }
  setting = cells[0];
  // CHECK: was stored to memory at
  // CHECK-NEXT: cut_chain.c:[[@LINE-2]]
  // CHECK: Some stores are left out here
  // CHECK: created by a heap allocation
  if (setting > 0) cells[0] = 0;
}
