// expect: double-free
// mentions: open_image discard_image close_document
// A block too large for a size-limited quarantine is freed, another of the same
// size is allocated, and then the first pointer is freed again.
#include <stdlib.h>

enum { IMAGE_BYTES = 272 << 20 };
static void* volatile image, * volatile preview;
static volatile int events;

__attribute__((noinline)) void open_image(void) { image = malloc(IMAGE_BYTES); }
__attribute__((noinline)) void open_preview(void) { preview = malloc(IMAGE_BYTES); }

__attribute__((noinline)) void discard_image(void) {
  free(image);  // the pointer is not cleared
  events += 1;
}

__attribute__((noinline)) void close_document(void) {
  free(image);
  events += 2;
}

int main(void) {
  open_image();
  if (!image) return 2;
  discard_image();
  open_preview();
  close_document();
  return 0;
}
