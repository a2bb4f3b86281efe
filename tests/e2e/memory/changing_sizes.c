// Memory that blocks of one size have left is used for another size, with every check in place.
// RUN: %native_cc -DFOREIGN -c %s -o %t.o
// RUN: %cc %s %t.o -o %t
// RUN: env OMNISAN_OPTIONS=quarantine_size_mb=1 %t
// RUN: %status 66 env OMNISAN_OPTIONS=quarantine_size_mb=1 %t buggy 2>&1 | FileCheck %s
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void scribble(char* place);

#ifdef FOREIGN
void scribble(char* place) { *place = 1; }
#else
enum { kBytes = 4 << 20, kMostBlocks = kBytes / 40 };

static char* blocks[kMostBlocks];

static void allocate_all(size_t size) {
  for (size_t index = 0; index < kBytes / size; ++index) blocks[index] = memset(malloc(size), 7, size);
}

static void free_all(size_t size) {
  for (size_t index = 0; index < kBytes / size; ++index) free(blocks[index]);
}

int main(int count, char** words) {
  (void)words;
  allocate_all(40);
  char* const early = blocks[kMostBlocks / 3];
  free_all(40);
  // CHECK: ERROR: OmniSanitizer: heap-use-after-free
  // CHECK: about to be reused
  if (count > 1) scribble(early);

  allocate_all(1000);
  char* heir = NULL;
  for (size_t index = 0; index < kBytes / 1000; ++index) {
    if (labs((intptr_t)blocks[index] - (intptr_t)early) < 2000) heir = blocks[index];
  }
  if (heir == NULL) return 1;
  // CHECK: ERROR: OmniSanitizer: heap-buffer-overflow
  // CHECK: 1000-byte
  if (count > 1) heir[1000] = 1;
  free_all(1000);
  allocate_all(40);
  free_all(40);
  return 0;
}
#endif
