// expect: clean
// library: rebuilt-object
// A resolver calls an instrumented function of another file, which has a local array and copies into it.
#include <string.h>

int count_features(int wanted);

#ifdef LIBRARY
int known[16] = {1, 1, 1};

int count_features(int wanted) {
  int copy[16];
  memcpy(copy, known, wanted * sizeof(int));
  int count = 0;
  for (int index = 0; index < wanted; ++index) count += copy[index];
  return count;
}
#else
static int plain(void) { return 1; }
static int tuned(void) { return 0; }
static void* choose(void) { return count_features(12) == 3 ? tuned : plain; }
int kernel(void) __attribute__((ifunc("choose")));

int main(void) { return kernel() + count_features(2) - 2; }
#endif
