// expect: clean
// The process forks while other threads allocate and lock. Each child allocates and
// starts a thread, which glibc supports, on a stack that a vanished thread was using.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static atomic_int started, stop;
static long rounds;

__attribute__((noinline)) int use_block(size_t size) {
  volatile char* block = malloc(size);
  block[size - 1] = 5;
  int value = block[size - 1];
  free((void*)block);
  return value;
}

static void* stay_busy(void* unused) {
  started++;
  for (size_t i = 0; !stop; i++) {
    use_block(1 + i * 37 % 5000);
    pthread_mutex_lock(&guard);
    rounds++;
    pthread_mutex_unlock(&guard);
  }
  return unused;
}

static void* work_in_child(void* sum) {
  for (size_t size = 1; size <= 5000; size += 50) *(int*)sum += use_block(size);
  return 0;
}

static int child(void) {
  int sum = use_block(100);
  pthread_t thread;
  if (pthread_create(&thread, 0, work_in_child, &sum)) return 2;
  pthread_join(thread, 0);
  return sum == 505 ? 0 : 1;
}

int main(void) {
  pthread_t busy[2];
  for (int i = 0; i < 2; i++)
    if (pthread_create(&busy[i], 0, stay_busy, 0)) return 2;
  while (started < 2) usleep(100);
  int failed = 0;
  for (int i = 0; i < 30 && !failed; i++) {
    pid_t id = fork();
    if (id == 0) _exit(child());
    int status;
    failed = id < 0 || waitpid(id, &status, 0) != id || status != 0;
  }
  stop = 1;
  for (int i = 0; i < 2; i++) pthread_join(busy[i], 0);
  return failed;
}
