// expect: clean
// Sizes that overflow, or would overflow once a redzone is added, give null and
// ENOMEM. A failed realloc leaves the old block alive and unchanged.
#define _GNU_SOURCE
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

static volatile size_t largest = SIZE_MAX;
static void* (*volatile allocate)(size_t) = malloc;
static void* (*volatile allocate_zeroed)(size_t, size_t) = calloc;
static void* (*volatile resize)(void*, size_t) = realloc;
static int (*volatile allocate_aligned)(void**, size_t, size_t) = posix_memalign;

static int refused(void* block) {
  int reason = errno;
  errno = 0;
  return !block && reason == ENOMEM;
}

int main(void) {
  for (size_t slack = 0; slack <= 8192; slack = slack * 2 + 1)
    if (!refused(allocate(largest - slack))) return 1;
  if (!refused(allocate_zeroed(largest / 2 + 2, 2))) return 2;
  if (!refused(allocate_zeroed((size_t)1 << 32, (size_t)1 << 32))) return 3;
  void* aligned;
  if (allocate_aligned(&aligned, 4096, largest - 4095) != ENOMEM) return 4;
  char* kept = allocate(16);
  kept[15] = 3;
  if (!refused(resize(kept, largest - 8)) || kept[15] != 3) return 5;
  free(kept);
  return 0;
}
