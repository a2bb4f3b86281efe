// expect: clean
// A detached thread has begun to end before the exit. Its block would be freed for a key that is deleted meanwhile.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_key_t slow_key, key;
static sem_t is_ending, may_go_on;
static _Thread_local void* data;

static void end_slowly(void* unused) {
  sem_post(&is_ending);
  sem_wait(&may_go_on);
}

static void* work(void* unused) {
  data = malloc(152);
  pthread_setspecific(key, data);
  pthread_setspecific(slow_key, &slow_key);
  return unused;
}

__attribute__((destructor)) static void end_library(void) {
  pthread_key_delete(key);
  sem_post(&may_go_on);
  usleep(100000);
}

int main(void) {
  pthread_t thread;
  sem_init(&is_ending, 0, 0);
  sem_init(&may_go_on, 0, 0);
  pthread_key_create(&slow_key, end_slowly);
  pthread_key_create(&key, free);
  pthread_create(&thread, NULL, work, NULL);
  pthread_detach(thread);
  sem_wait(&is_ending);
}
