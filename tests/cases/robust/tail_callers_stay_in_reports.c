// expect: heap-use-after-free
// mentions: hands_over hands_on
// flags: -O2
// A short chain of calls in tail position frees a block, and the report names each of them.
#include <stdlib.h>

static void drop(char* block) { free(block); }
static void (*volatile last)(char*) = drop;
static void hands_on(char* block) { last(block); }
static void (*volatile second)(char*) = hands_on;
__attribute__((noinline)) static void hands_over(char* block) { second(block); }

int main(void) {
  char* volatile block = calloc(1, 8);
  hands_over(block);
  return block[0];
}
