// A process in which every thread waits for another is reported, and one that can still be woken is left alone.
// RUN: %cc -O1 -D_GNU_SOURCE %s -o %t
// The cases mostly sleep, so they run at once.
// RUN: set +x; for name in condition alone ended barrier futex turns; do %status 66 %t stuck_$name >%t.$name 2>&1 & done; \
// RUN:   for name in handler process timer unseen_thread input left_wait unshare; do \
// RUN:     (%t woken_$name && echo ended) >%t.$name 2>&1 & done; wait
// RUN: FileCheck %s --check-prefix=CONDITION <%t.condition
// RUN: FileCheck %s --check-prefix=ALONE <%t.alone
// RUN: FileCheck %s --check-prefix=ENDED <%t.ended
// RUN: FileCheck %s --check-prefix=BARRIER <%t.barrier
// RUN: FileCheck %s --check-prefix=FUTEX <%t.futex
// RUN: FileCheck %s --check-prefix=TURNS <%t.turns
// RUN: FileCheck %s --check-prefix=HANDLER <%t.handler
// RUN: for name in process timer unseen_thread input left_wait unshare; do \
// RUN:   FileCheck %s --check-prefix=WOKEN --implicit-check-not=Sanitizer <%t.$name || exit; done
// WOKEN: {{^}}ended
#include <errno.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../threads/Inputs/cases.h"

// Several times what a report takes.
enum { LONG_WAIT = 3 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;

__attribute__((noinline)) static void wait_for_news(void) {
  pthread_mutex_lock(&mutex);
  pthread_cond_wait(&condition, &mutex);
  pthread_mutex_unlock(&mutex);
}

// CONDITION: ERROR: OmniSanitizer: deadlock
// CONDITION: A condition variable is waited for, in thread T1
// CONDITION: in wait_for_news
// CONDITION: It was last notified here, in main thread T0
// CONDITION: in stuck_condition
// CONDITION: The end of thread T1 is waited for by main thread T0
CASE(stuck_condition) {
  pthread_cond_signal(&condition);
  join(start(wait_for_news));
}

// ALONE: A semaphore is waited for, in main thread T0
// ALONE: in stuck_alone
// ALONE: SUMMARY: OmniSanitizer: deadlock
CASE(stuck_alone) {
  sem_init(&semaphore, 0, 0);
  sem_wait(&semaphore);
}

static void wait_briefly(void) {
  pass_turn(1);
  sem_wait(&semaphore);
}

static void end_both(void) {
  usleep(200000);
  sem_post(&semaphore);
}

// The first to wait goes away, and nobody joins.
// ENDED: A condition variable is waited for, in main thread T0
// ENDED: It has never been notified
CASE(stuck_ended) {
  sem_init(&semaphore, 0, 0);
  pthread_detach(start(wait_briefly));
  await_turn(1);
  usleep(50000);
  pthread_detach(start(end_both));
  wait_for_news();
}

static int is_waiting;

static void wait_twice(void) {
  pthread_mutex_lock(&mutex);
  is_waiting = 1;
  pthread_cond_wait(&condition, &mutex);
  pthread_mutex_unlock(&mutex);
  wait_for_news();
}

// The main thread has woken another, and leaves the watch to that one.
// TURNS: A condition variable is waited for, in main thread T0
// TURNS: A condition variable is waited for, in thread T1
CASE(stuck_turns) {
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  start(wait_twice);
  for (pthread_mutex_lock(&mutex); !is_waiting; pthread_mutex_lock(&mutex)) pthread_mutex_unlock(&mutex);
  pthread_cond_signal(&condition);
  pthread_cond_wait(&never, &mutex);
}

static pthread_barrier_t barrier;

static void lock_mutex(void) { pthread_mutex_lock(&mutex); }

// BARRIER: A barrier is waited at, in main thread T0
// BARRIER: held by main thread T0, is waited for by thread T1
// BARRIER: in lock_mutex
CASE(stuck_barrier) {
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_mutex_lock(&mutex);
  start(lock_mutex);
  pthread_barrier_wait(&barrier);
}

static int word;

static void wait_for_word(void) {
  while (__atomic_load_n(&word, __ATOMIC_ACQUIRE) == 0) syscall(SYS_futex, &word, FUTEX_WAIT, 0, NULL);
}

// FUTEX: A futex is waited for, in main thread T0
// FUTEX: A futex is waited for, in thread T1
// FUTEX: in wait_for_word
CASE(stuck_futex) {
  start(wait_for_word);
  wait_for_word();
}

static void post(int number) { sem_post(&semaphore); }

// HANDLER: NOTE: OmniSanitizer: every thread waits {{.*}} signal 14
// HANDLER-NEXT: ended
CASE(woken_handler) {
  sem_init(&semaphore, 0, 0);
  signal(SIGALRM, post);
  // The handler is run only once the note has been written.
  const pid_t waiter = getpid();
  if (fork() == 0) {
    for (struct stat log; fstat(STDERR_FILENO, &log) == 0 && log.st_size < 100 && getppid() == waiter;) usleep(20000);
    _exit(kill(waiter, SIGALRM));
  }
  while (sem_wait(&semaphore) != 0) REQUIRE(errno == EINTR);
}

// It is the child that waits, so it has no child of its own.
CASE(woken_process) {
  sem_t* shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  sem_init(shared, 1, 0);
  if (fork() == 0) _exit(sem_wait(shared));
  sleep(LONG_WAIT);
  sem_post(shared);
  int status = -1;
  REQUIRE(wait(&status) > 0 && status == 0);
}

static void on_timer(union sigval unused) { sem_post(&semaphore); }

CASE(woken_timer) {
  sem_init(&semaphore, 0, 0);
  timer_t timer;
  REQUIRE(timer_create(CLOCK_MONOTONIC,
                       &(struct sigevent){.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer},
                       &timer) == 0);
  timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = LONG_WAIT}, NULL);
  REQUIRE(sem_wait(&semaphore) == 0);
}

__attribute__((disable_sanitizer_instrumentation)) static int wake_word(void* unused) {
  syscall(SYS_nanosleep, &(struct timespec){LONG_WAIT}, NULL);
  *(volatile int*)&word = 1;
  return syscall(SYS_futex, &word, FUTEX_WAKE, 1);
}

CASE(woken_unseen_thread) {
  static char stack[1 << 16] __attribute__((aligned(16)));
  REQUIRE(clone(wake_word, stack + sizeof stack, CLONE_VM | CLONE_THREAD | CLONE_SIGHAND, NULL) > 0);
  syscall(SYS_futex, &word, FUTEX_WAIT, 0, NULL);
  REQUIRE(word == 1);
}

static void read_and_post(void) {
  FILE* input = popen("sleep 3; echo", "r");
  REQUIRE(getc(input) == '\n' && pclose(input) == 0);
  sem_post(&semaphore);
}

CASE(woken_input) {
  sem_init(&semaphore, 0, 0);
  const pthread_t reader = start(read_and_post);
  REQUIRE(sem_wait(&semaphore) == 0);
  join(reader);
}

static sigjmp_buf way_out;

static void jump_out(int number) { siglongjmp(way_out, 1); }

// The timer of a wait that was left must interrupt nothing.
CASE(woken_left_wait) {
  sem_init(&semaphore, 0, 0);
  signal(SIGALRM, jump_out);
  if (sigsetjmp(way_out, 1) == 0) {
    ualarm(100000, 0);
    sem_wait(&semaphore);
  }
  REQUIRE(sleep(1) == 0);
}

// The watch needs no thread of its own.
CASE(woken_unshare) {
  sem_init(&semaphore, 0, 0);
  const pthread_t thread = start(end_both);
  REQUIRE(sem_wait(&semaphore) == 0);
  join(thread);
  // The kernel lists a thread for a moment after the join.
  for (int tries = 0; unshare(CLONE_THREAD) != 0; usleep(10000)) REQUIRE(++tries < 1000);
}
