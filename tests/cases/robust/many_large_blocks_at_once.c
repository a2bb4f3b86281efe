// expect: clean
// settings: OMNISAN_OPTIONS=quarantine_size_mb=0:detect_leaks=0
// More large blocks are alive than the kernel allows pairs of mappings. Natively their mappings join up.
#include <stdlib.h>

static void* volatile blocks[34000];

int main(void) {
  for (int index = 0; index < 34000; ++index) {
    blocks[index] = calloc(1, 3 << 19);
    if (blocks[index] == NULL) return 1;
  }
}
