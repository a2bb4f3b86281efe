// expect: clean
// Only a few pages of a 4 GiB block are used, so the process must stay under 1 GiB.
// The kernel writes zeros to one of them, which looks just like an untouched page.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
  const size_t size = (size_t)4 << 30, stride = size / 8;
  char* volatile block = malloc(size);
  if (!block) return 2;
  for (size_t at = stride - 1; at < size; at += stride) block[at] = 1;
  int sum = 0;
  for (size_t at = stride - 1; at < size; at += stride) sum += block[at];

  char* middle = block + size / 2 + 100000;
  int zeros = open("/dev/zero", O_RDONLY);
  if (syscall(SYS_read, zeros, middle, 8192) != 8192) return 3;
  close(zeros);
  if (sum != 8 || middle[0] || middle[4096] || middle[8191]) return 1;
  free(block);

  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss < 1 << 20 ? 0 : 4;
}
