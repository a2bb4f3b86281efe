// expect: clean
// Loads behind a false condition, loops that leave early and loops that skip elements
// never touch the rest. A speculated load or a hoisted range check would say they do.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

int shared_limit, cells[64];
struct {
  int left, middle, right;
} fields;
static atomic_int written;
static volatile int never, far = 4096;

__attribute__((noinline)) int guarded_load(int flag) {
  int x = 1;
  if (flag) x = shared_limit;
  return x;
}

__attribute__((noinline)) int position_of(const int* values, int limit, int wanted) {
  for (int i = 0; i < limit; i++)
    if (values[i] == wanted) return i;
  return -1;
}

__attribute__((noinline)) int sum_chosen(const int* values, const char* chosen, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    if (chosen[i]) sum += values[i];
  return sum;
}

__attribute__((noinline)) void fill_alternate(int first, int count) {
  for (int i = first; i < count; i += 2) cells[i] = i;
}

static void* write_the_rest(void* unused) {
  shared_limit = fields.middle = 9;
  fill_alternate(1, far / 64);
  atomic_store_explicit(&written, 1, memory_order_relaxed);
  return unused;
}

int main(void) {
  static char chosen[4096] = {1, 0, 1};
  pthread_t writer;
  if (pthread_create(&writer, 0, write_the_rest, 0)) return 2;
  while (!atomic_load_explicit(&written, memory_order_relaxed)) usleep(100);
  int sum = guarded_load(never);
  fields.left = fields.right = sum;
  fill_alternate(0, far / 64);
  int* three = malloc(3 * sizeof *three);
  for (int i = 0; i < 3; i++) three[i] = 10 + i;
  sum += position_of(three, far, 12) + sum_chosen(three, chosen, far);
  free(three);
  pthread_join(writer, 0);
  return sum == 25 ? 0 : 1;
}
