// expect: use-of-uninitialized-value
// mentions: check_compressed make_options
// Three bit-fields share a byte and only the outer two are set. Setting them changes
// that byte, which must not be taken as proof that the middle one was written too.
#include <stdlib.h>

struct Options {
  unsigned char level : 3, compressed : 1, retries : 4;
};
static volatile int sink;

__attribute__((noinline)) struct Options* make_options(void) {
  struct Options* volatile options = malloc(sizeof(struct Options));
  if (!options) exit(2);
  return options;
}

__attribute__((noinline)) void set_defaults(struct Options* options) {
  options->level = 2;
  options->retries = 5;
}

__attribute__((noinline)) void check_compressed(const struct Options* options) {
  if (options->compressed) sink = 1;
}

int main(void) {
  struct Options* options = make_options();
  set_defaults(options);
  if (options->level != 2 || options->retries != 5) exit(1);
  check_compressed(options);
  free(options);
  return 0;
}
