// expect: clean
// Limits on addresses and data read back as they were set, and refuse what lies beyond them.
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

static void* volatile blocks[64];

int main(void) {
  struct rlimit present;
  if (prlimit(0, RLIMIT_DATA, &(struct rlimit){2L << 30, RLIM_INFINITY}, NULL) != 0) return 1;
  if (setrlimit(RLIMIT_AS, &(struct rlimit){1L << 30, 4L << 30}) != 0) return 2;
  if (getrlimit(RLIMIT_AS, &present) != 0 || present.rlim_cur != 1L << 30 || present.rlim_max != 4L << 30) return 3;
  if (setrlimit(RLIMIT_AS, &(struct rlimit){2, 1}) == 0 || errno != EINVAL) return 4;
  if (mmap(NULL, 2L << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) return 5;
  int count = 0;
  while (count < 64 && (blocks[count] = calloc(1, 100 << 20)) != NULL) ++count;
  if (count < 9 || count > 10) return 6;
  while (count > 0) free(blocks[--count]);
  blocks[0] = calloc(1, 800 << 20);
  return blocks[0] == NULL;
}
