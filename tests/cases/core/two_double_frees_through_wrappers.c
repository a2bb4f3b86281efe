// expect: double-free
// mentions: close_session drop_image
// Two unrelated functions each free a block twice, in a program that wraps malloc and free.
#include <stdlib.h>

static volatile int events;

__attribute__((noinline)) void* xmalloc(size_t size) {
  void* block = malloc(size);
  if (!block) abort();
  return block;
}

__attribute__((noinline)) void xfree(void* block) {
  free(block);
  events++;
}

__attribute__((noinline)) void close_session(void) {
  void* volatile session = xmalloc(24);
  xfree(session);
  xfree(session);
  events += 2;
}

__attribute__((noinline)) void drop_image(void) {
  void* volatile image = xmalloc(4000);
  xfree(image);
  xfree(image);
  events += 3;
}

int main(void) {
  close_session();
  drop_image();
  return 0;
}
