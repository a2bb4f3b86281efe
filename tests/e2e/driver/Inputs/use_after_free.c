// One bug, which shows that a build is checked.
#include <stdlib.h>

int read_freed(void) {
  volatile int* volatile block = calloc(1, sizeof(int));
  free((void*)block);
  return *block;
}

#ifndef LIBRARY
int main(void) { return read_freed() & 0; }
#endif
