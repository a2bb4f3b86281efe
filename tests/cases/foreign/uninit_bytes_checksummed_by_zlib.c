// expect: use-of-uninitialized-value
// mentions: make_record file_record
// flags: -lz
// Half of a record is never filled in, yet all of it goes to prebuilt zlib for a
// checksum, and the program branches on the result.
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { RECORD = 32 };
static volatile int odd_bucket;

__attribute__((noinline)) unsigned char* make_record(void) {
  unsigned char* record = malloc(RECORD);
  if (!record) exit(2);
  memset(record, 'r', RECORD / 2);
  return record;
}

__attribute__((noinline)) void file_record(const unsigned char* record) {
  if (adler32(1, record, RECORD) & 1) odd_bucket++;
}

int main(void) {
  unsigned char* record = make_record();
  file_record(record);
  free(record);
  return 0;
}
