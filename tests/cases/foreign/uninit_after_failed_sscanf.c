// expect: use-of-uninitialized-value
// mentions: check_height parse_size dimensions
// sscanf converts the width but fails on the height next to it. The count that it
// returns is only tested against zero, and the unset int decides a branch.
#include <stdio.h>

struct Size {
  int width, height;
  char unit[24];
};
static volatile int sink;

__attribute__((noinline)) void check_height(const struct Size* size) {
  if (size->height > 1000) sink = 1;
}

__attribute__((noinline)) int parse_size(const char* text) {
  struct Size dimensions;
  if (sscanf(text, "%dx%d", &dimensions.width, &dimensions.height) <= 0) return -1;
  check_height(&dimensions);
  return dimensions.width;
}

int main(void) { return parse_size("640xtall") == 640 ? 0 : 1; }
