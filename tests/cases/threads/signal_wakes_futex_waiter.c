// expect: clean
// A thread sleeps in a raw futex wait until its own signal handler changes the
// word. If delivery of the signal is put off, the thread never wakes.
#define _GNU_SOURCE
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int word, started;

static void on_signal(int number) { atomic_store(&word, number); }

static void* sleeper(void* unused) {
  atomic_store(&started, 1);
  while (atomic_load(&word) == 0) syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL, NULL, 0);
  return unused;
}

int main(void) {
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  sigemptyset(&action.sa_mask);
  sigaction(SIGUSR1, &action, 0);
  pthread_t thread;
  pthread_create(&thread, 0, sleeper, 0);
  while (!atomic_load(&started)) usleep(1000);
  usleep(200000);
  pthread_kill(thread, SIGUSR1);
  pthread_join(thread, 0);
  return 0;
}
