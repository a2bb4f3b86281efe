// A long block that grows in small steps seldom moves, and its new bytes are checked like any others.
// RUN: %cc -O1 %s -o %t
// RUN: %t 1 100000 104000 clean && %t 4099 70000 3000000 clean
// RUN: %status 66 %t 7 100000 100007 overflow 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: %status 66 %t 20000 2000000 2020000 overflow 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: %status 66 %t 1 100001 100002 unset 2>&1 | FileCheck %s --check-prefix=UNSET
// RUN: %status 66 %t 20000 2000000 2020000 unset 2>&1 | FileCheck %s --check-prefix=UNSET
// RUN: %status 66 %t 4096 100000 400000 stale 2>&1 | FileCheck %s --check-prefix=STALE
// OVERFLOW: heap-buffer-overflow
// OVERFLOW: 0 bytes after the {{.*}} allocated with realloc
// UNSET: use-of-uninitialized-value
// UNSET: growth_in_place.c:[[#@LINE+23]]
// STALE: heap-use-after-free
#include <stdlib.h>
#include <string.h>

static volatile char seen;

int main(int argc, char** argv) {
  const size_t step = atol(argv[1]), most = atol(argv[3]);
  size_t size = atol(argv[2]), steps = 0, moves = 0;
  char* volatile text = calloc(size, 1);
  char* volatile first = text;
  for (; size < most; size += step, ++steps) {
    const char* volatile before = text;
    const int writes = strcmp(argv[4], "unset") != 0;
    text = realloc(text, size + step);
    if (writes) memset(text + size, 1, step);
    moves += text != before;
  }
  if (strcmp(argv[4], "overflow") == 0) seen = text[size];
  if (strcmp(argv[4], "stale") == 0) seen = first[0];
  size_t ones = 0;
  for (size_t at = 0; at < size; ++at) {
    if (text[at] != 0) seen = (char)++ones;
  }
  free(text);
  return argc != 5 || ones != steps * step || moves > steps / 4;
}
