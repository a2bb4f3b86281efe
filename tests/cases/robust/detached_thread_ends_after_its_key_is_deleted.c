// expect: clean
// A destructor deletes a key at exit, as Qt's does, just before a detached thread would have freed its value.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_key_t key;
static sem_t has_value, may_end;

static void* work(void* unused) {
  pthread_setspecific(key, malloc(152));
  sem_post(&has_value);
  sem_wait(&may_end);
  return unused;
}

__attribute__((destructor)) static void end_library(void) {
  pthread_key_delete(key);
  sem_post(&may_end);
  usleep(100000);
}

int main(void) {
  pthread_t thread;
  sem_init(&has_value, 0, 0);
  sem_init(&may_end, 0, 0);
  pthread_key_create(&key, free);
  pthread_create(&thread, NULL, work, NULL);
  pthread_detach(thread);
  sem_wait(&has_value);
}
