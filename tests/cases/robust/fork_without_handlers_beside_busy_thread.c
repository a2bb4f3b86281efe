// expect: clean
// _Fork and the bare system call run no fork handlers. Each child only reads a count that a thread keeps changing.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_long count;
static atomic_int stop;

static void* work(void* unused) {
  while (!stop) ++count;
  return unused;
}

int main(void) {
  pthread_t worker;
  pthread_create(&worker, NULL, work, NULL);
  int status = 0;
  for (int round = 0; round < 40 && status == 0; ++round) {
    const pid_t child = round % 2 == 0 ? _Fork() : (pid_t)syscall(SYS_fork);
    if (child == 0) {
      alarm(20);
      _exit(count < 0);
    }
    waitpid(child, &status, 0);
  }
  stop = 1;
  pthread_join(worker, NULL);
  return status != 0;
}
