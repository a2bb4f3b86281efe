// expect: heap-buffer-overflow
// mentions: second_of
// library: rebuilt -Wl,-z,now
// A library's resolver calls one function by name and one through a pointer. The first is still checked later.
#include <stdlib.h>

int use_kernel(const int* numbers);

#ifdef LIBRARY
static int features[2] = {0, 1};

__attribute__((noinline)) static int second_of(const int* numbers) { return numbers[1]; }
static int is_enabled(void) { return features[1]; }
static int (*volatile ask)(void) = is_enabled;

static int plain(void) { abort(); }
static int tuned(void) { return 0; }
static void* choose(void) { return second_of(features) && ask() ? tuned : plain; }
static int kernel(void) __attribute__((ifunc("choose")));

int use_kernel(const int* numbers) {
  features[0] = kernel();
  return second_of(numbers);
}
#else
int main(void) {
  int* one = calloc(1, sizeof *one);
  use_kernel(one);
  free(one);
}
#endif
