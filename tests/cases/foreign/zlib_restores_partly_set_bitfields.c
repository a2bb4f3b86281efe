// expect: clean
// flags: -lz
// Defaults set all but one bit of a word, then zlib restores the whole word with the
// same defaults. For one of the last bit's two values, no byte changes.
#include <stdlib.h>
#include <zlib.h>

struct Mode {
  unsigned level : 3, verbose : 1, width : 28;
};

__attribute__((noinline)) void set_defaults(struct Mode* mode) {
  mode->level = 2;
  mode->width = 80;
}

__attribute__((noinline)) int restores(unsigned verbose) {
  static unsigned char packed[64];
  const struct Mode saved = {2, verbose, 80};
  uLongf packed_size = sizeof packed, size = sizeof saved;
  if (compress(packed, &packed_size, (const Bytef*)&saved, size) != Z_OK) return 0;
  struct Mode* mode = malloc(sizeof *mode);
  set_defaults(mode);
  int same = uncompress((Bytef*)mode, &size, packed, packed_size) == Z_OK && mode->verbose == verbose;
  free(mode);
  return same;
}

int main(void) { return restores(0) && restores(1) ? 0 : 1; }
