// expect: clean
// flags: -lgc
// needs: libgc-dev
// Each thread keeps its only pointers in a variable-length array, while all of them make garbage.
#define GC_THREADS
#include <gc.h>
#include <pthread.h>

static volatile int kept_count = 50;

__attribute__((noinline)) static void fill(long** kept, int count) {
  for (int index = 0; index < count; ++index) {
    kept[index] = GC_MALLOC(32);
    *kept[index] = index + 1;
  }
}

static void* work(void* failed) {
  const int count = kept_count;
  long* kept[count];
  fill(kept, count);
  for (int round = 0; round < 100000; ++round) *(long*)GC_MALLOC(32) = -1;
  for (int index = 0; index < count; ++index) *(int*)failed |= *kept[index] != index + 1;
  return NULL;
}

int main(void) {
  GC_INIT();
  pthread_t threads[3];
  int failed[3] = {0};
  for (int index = 0; index < 3; ++index) pthread_create(&threads[index], NULL, work, &failed[index]);
  for (int index = 0; index < 3; ++index) pthread_join(threads[index], NULL);
  return failed[0] | failed[1] | failed[2];
}
