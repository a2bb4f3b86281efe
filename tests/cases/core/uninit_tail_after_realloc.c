// expect: use-of-uninitialized-value
// mentions: grow_table take_snapshot judge
// A zeroed table is enlarged with realloc and the new part is assumed to be zero
// too. One new entry is copied elsewhere and later decides a branch.
#include <stdlib.h>

struct entry {
  int score, uses;
};
static volatile int positives;

__attribute__((noinline)) void grow_table(struct entry** table, size_t count) {
  struct entry* bigger = realloc(*table, count * sizeof **table);
  if (!bigger) exit(2);
  *table = bigger;
}

__attribute__((noinline)) void take_snapshot(int* to, const struct entry* from) { *to = from->score; }

__attribute__((noinline)) void judge(const int* score) {
  if (*score > 0) positives++;
}

int main(void) {
  struct entry* table = calloc(4, sizeof *table);
  if (!table) return 2;
  grow_table(&table, 16);
  int snapshot;
  take_snapshot(&snapshot, &table[9]);
  judge(&snapshot);
  free(table);
  return 0;
}
