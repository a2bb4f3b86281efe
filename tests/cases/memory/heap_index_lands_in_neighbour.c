// expect: heap-buffer-overflow
// mentions: new_row read_column
// A read about half a row past the end of one heap array skips any small gap
// after it and lands inside another live array of the same size.
#include <stdlib.h>

enum { COLUMNS = 64, ROWS = 8 };
static volatile int column = 100, sink;

__attribute__((noinline)) int* new_row(void) {
  int* row = calloc(COLUMNS, sizeof *row);
  if (!row) exit(2);
  return row;
}

__attribute__((noinline)) void read_column(const int* row) { sink = row[column]; }

int main(void) {
  int* volatile rows[ROWS];
  for (int i = 0; i < ROWS; i++) rows[i] = new_row();
  read_column(rows[3]);
  for (int i = 0; i < ROWS; i++) free(rows[i]);
  return 0;
}
