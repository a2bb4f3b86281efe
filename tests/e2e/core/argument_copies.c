// An unset field stays unset in a by-value copy, also where the copy has another alignment than its source.
// RUN: %cc %s -o %t && %status 66 %t 2>&1 | FileCheck %s
#include <stdlib.h>

typedef struct {
  int fields[8];
} Record;

typedef struct {
  int tag;
  Record record;
} Tagged;

static volatile int sink;

static void use(Record record) {
  // CHECK: SUMMARY: OmniSanitizer: use-of-uninitialized-value {{.*}}argument_copies.c:[[@LINE+1]]
  if (record.fields[5] == 1) sink = 1;
}

int main(void) {
  Tagged* tagged = malloc(sizeof *tagged);
  use(tagged->record);
  free(tagged);
  return 0;
}
