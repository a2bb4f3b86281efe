// expect: data-race
// mentions: raise_first_flag read_first_flag
// Eight one-byte flags share a word. Seven are each used by one thread only, which
// is fine; only the first is raced on, and the others are written in between.
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <unistd.h>

static _Alignas(8) volatile char flags[8];
static atomic_int turn;
static volatile char sink;

__attribute__((noinline)) static void raise_first_flag(void) { flags[0] = 1; }
__attribute__((noinline)) static void read_first_flag(void) { sink = flags[0]; }
__attribute__((noinline)) static void raise_own_flag(int i) { flags[i] = 1; }

static void wait_for(int wanted) {
  while (atomic_load_explicit(&turn, memory_order_relaxed) != wanted) usleep(500);
}

static void* owner(void* arg) {
  int i = (int)(intptr_t)arg;
  wait_for(i);
  if (i == 0)
    raise_first_flag();
  else
    for (int n = 0; n < i; n++) raise_own_flag(i);
  atomic_store_explicit(&turn, i + 1, memory_order_relaxed);
  return 0;
}

int main(void) {
  pthread_t threads[8];
  for (intptr_t i = 0; i < 8; i++) pthread_create(&threads[i], 0, owner, (void*)i);
  wait_for(8);
  read_first_flag();
  for (int i = 0; i < 8; i++) pthread_join(threads[i], 0);
  return 0;
}
