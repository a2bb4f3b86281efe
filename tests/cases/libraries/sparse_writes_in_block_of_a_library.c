// expect: clean
// flags: -lsqlite3
// needs: libsqlite3-dev
// A library allocates a block and writes random bytes into it, some of which equal the fill pattern.
#include <sqlite3.h>
#include <stdio.h>

int main(void) {
  int high = 0;
  for (int round = 0; round < 2000; ++round) {
    unsigned char* bytes = sqlite3_malloc(400);
    sqlite3_randomness(9, bytes + 200);
    for (int at = 200; at < 209; ++at) {
      if (bytes[at] > 127) ++high;
    }
    sqlite3_free(bytes);
  }
  printf("%d\n", high > 0);
}
