// expect: clean
// Threads, a mutex and a condition variable from <threads.h>. The C library
// implements them without going through the public pthread entry points.
#include <threads.h>

static mtx_t guard;
static cnd_t changed;
static int arrivals;

static int arrive(void* unused) {
  (void)unused;
  mtx_lock(&guard);
  arrivals++;
  cnd_signal(&changed);
  mtx_unlock(&guard);
  return 9;
}

int main(void) {
  mtx_init(&guard, mtx_plain);
  cnd_init(&changed);
  thrd_t guests[2];
  for (int i = 0; i < 2; i++)
    if (thrd_create(&guests[i], arrive, 0) != thrd_success) return 2;
  mtx_lock(&guard);
  while (arrivals < 2) cnd_wait(&changed, &guard);
  mtx_unlock(&guard);
  for (int i = 0; i < 2; i++) {
    int result;
    if (thrd_join(guests[i], &result) != thrd_success || result != 9) return 1;
  }
  cnd_destroy(&changed);
  mtx_destroy(&guard);
  return 0;
}
