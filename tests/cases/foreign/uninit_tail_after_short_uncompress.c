// expect: use-of-uninitialized-value
// mentions: check_trailer make_page
// flags: -lz
// zlib fills only the first half of a page. The program rightly reads that half,
// then branches on a trailer byte 100 bytes past what was written.
#include <stdlib.h>
#include <zlib.h>

static volatile int sink;

__attribute__((noinline)) unsigned char* make_page(size_t size) {
  unsigned char* page = malloc(size);
  if (!page) exit(2);
  return page;
}

__attribute__((noinline)) int body_is_intact(const unsigned char* page) {
  return page[0] == 0 && page[255] == 255 % 23;
}

__attribute__((noinline)) void check_trailer(const unsigned char* page) {
  if (page[356] == 'E') sink = 1;
}

int main(void) {
  static unsigned char body[256], packed[512];
  for (int i = 0; i < 256; i++) body[i] = i % 23;
  uLongf packed_size = sizeof packed, size = 512;
  if (compress(packed, &packed_size, body, sizeof body) != Z_OK) return 2;
  unsigned char* page = make_page(size);
  if (uncompress(page, &size, packed, packed_size) != Z_OK || !body_is_intact(page)) exit(1);
  check_trailer(page);
  free(page);
  return 0;
}
