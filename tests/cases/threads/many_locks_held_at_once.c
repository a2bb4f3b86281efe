// expect: clean
// A striped table takes all of its 200 locks, always in rising order, to get a
// consistent total. Two threads do so.
#include <pthread.h>

enum { STRIPES = 200 };
static pthread_mutex_t locks[STRIPES];
static int counts[STRIPES];

static void* bump_all(void* unused) {
  for (int i = 0; i < STRIPES; i++) pthread_mutex_lock(&locks[i]);
  for (int i = 0; i < STRIPES; i++) counts[i]++;
  for (int i = STRIPES; i-- > 0;) pthread_mutex_unlock(&locks[i]);
  return unused;
}

int main(void) {
  for (int i = 0; i < STRIPES; i++) pthread_mutex_init(&locks[i], 0);
  pthread_t other;
  pthread_create(&other, 0, bump_all, 0);
  bump_all(0);
  pthread_join(other, 0);
  return counts[0] == 2 && counts[STRIPES - 1] == 2 ? 0 : 1;
}
