// Usage: scaling SHAPE COUNT. Stresses one table of the race check with COUNT items.
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t everyone;
static sem_t finished;
static long count, total;

static pthread_t start(void* (*routine)(void*)) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 64 << 10);
  pthread_t thread;
  if (pthread_create(&thread, &small, routine, NULL) != 0) abort();
  return thread;
}

static void* add_one(void* unused) {
  pthread_mutex_lock(&guard);
  total++;
  pthread_mutex_unlock(&guard);
  return unused;
}

static void* add_and_post(void* unused) {
  add_one(unused);
  sem_post(&finished);
  return unused;
}

static void* meet_and_add(void* unused) {
  pthread_barrier_wait(&everyone);
  return add_one(unused);
}

static void* add_half(void* unused) {
  for (long done = 0; done < count / 2; done++) add_one(unused);
  return unused;
}

static void* hold_all(void* unused) {
  pthread_mutex_t* locks = calloc(count, sizeof(pthread_mutex_t));
  for (int round = 0; round < 100; round++) {
    for (long index = 0; index < count; index++) pthread_mutex_lock(&locks[index]);
    for (long index = count; index-- > 0;) pthread_mutex_unlock(&locks[index]);
  }
  total = count;
  free(locks);
  return unused;
}

static void run_together(void* (*routine)(void*), long thread_count) {
  pthread_t* threads = calloc(thread_count, sizeof *threads);
  for (long index = 0; index < thread_count; index++) threads[index] = start(routine);
  for (long index = 0; index < thread_count; index++) pthread_join(threads[index], NULL);
  free(threads);
}

int main(int argc, char** argv) {
  const char* shape = argc == 3 ? argv[1] : "";
  count = argc == 3 ? atol(argv[2]) : 0;
  if (strcmp(shape, "joined") == 0) {
    for (long done = 0; done < count; done++) run_together(add_one, 1);
  } else if (strcmp(shape, "detached") == 0) {
    sem_init(&finished, 0, 0);
    for (long done = 0; done < count; done++) {
      pthread_detach(start(add_and_post));
      sem_wait(&finished);
    }
  } else if (strcmp(shape, "alive") == 0) {
    pthread_barrier_init(&everyone, NULL, count);
    run_together(meet_and_add, count);
  } else if (strcmp(shape, "held") == 0) {
    run_together(hold_all, 1);
  } else if (strcmp(shape, "releases") == 0) {
    run_together(add_half, 2);
  } else {
    fputs("usage: scaling joined|detached|alive|held|releases COUNT\n", stderr);
    return 2;
  }
  return total != count;
}
