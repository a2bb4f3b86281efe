// expect: clean
// A thread is cancelled while it has that disabled, and ends as it enables it. Another ends in the middle of a copy.
// Both run their clean-up handlers.
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static atomic_int ready, cancelled, survived, cleaned;
static char text[2][4096];

static void clean(void* unused) { ++cleaned; }

static void* work(void* disables) {
  int type = -1;
  pthread_cleanup_push(clean, NULL);
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type);
  if (disables) pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
  ready += type == PTHREAD_CANCEL_ASYNCHRONOUS;
  while (!disables || !cancelled) memcpy(text[disables != NULL], text[disables != NULL] + 2048, 1024 + cleaned);
  ++survived;
  pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
  ++survived;
  pthread_cleanup_pop(0);
  return NULL;
}

int main(void) {
  alarm(30);
  pthread_t threads[2];
  for (int index = 0; index < 2; ++index) pthread_create(&threads[index], NULL, work, index ? text : NULL);
  while (ready != 2) usleep(100);
  for (int index = 0; index < 2; ++index) pthread_cancel(threads[index]);
  cancelled = 1;
  for (int index = 0; index < 2; ++index) {
    void* result = NULL;
    pthread_join(threads[index], &result);
    if (result != PTHREAD_CANCELED) return 1;
  }
  return survived != 1 || cleaned != 2;
}
