// Each way to hand data to another thread orders the two, and nothing else does.
// RUN: %cc -O1 -D_GNU_SOURCE %s -o %t -latomic -Wno-atomic-alignment
// RUN: %t clean
// RUN: env OMNISAN_OPTIONS=epoch_limit=3 %t clean
// RUN: %status 66 %t racy 2>&1 | FileCheck %s
// RUN: %status 66 env OMNISAN_OPTIONS=epoch_limit=3 %t racy 2>&1 | FileCheck %s
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <threads.h>
#include <unistd.h>

#include "Inputs/cases.h"

// A thread writes a variable and runs `send`. Later the main thread runs `receive` and writes the variable too.
#define HAND_OVER(name, prepare, send, receive) \
  static volatile int name##_data;              \
  static void name##_sender(void) {             \
    name##_data = 1;                            \
    send;                                       \
    pass_turn(1);                               \
  }                                             \
  CASE(name) {                                  \
    prepare;                                    \
    pthread_t sender = start(name##_sender);    \
    await_turn(1);                              \
    receive;                                    \
    name##_data = 2;                            \
    join(sender);                               \
  }

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spin;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static once_flag c11_once = ONCE_FLAG_INIT;
static sem_t semaphore;
static mtx_t c11_mutex;
static int ends[2], other_ends[2], epoll, flag;
static __int128 wide;
static struct Odd {
  char bytes[24];
} odd;
static const struct timespec far = {1L << 33, 0};

static void nothing(void) {}
static void put(int descriptor) { REQUIRE(write(descriptor, "x", 1) == 1); }
static void get(int descriptor) { REQUIRE(read(descriptor, &(char){0}, 1) == 1); }

static void watch_eventfd(void) {
  ends[0] = eventfd(0, 0);
  epoll = epoll_create1(0);
  REQUIRE(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){EPOLLIN | EPOLLET}) == 0);
}

static void block_signal(sigset_t* set) {
  sigemptyset(set);
  sigaddset(set, SIGUSR2);
  pthread_sigmask(SIG_BLOCK, set, NULL);
}
static sigset_t blocked;

// clang-format off
HAND_OVER(clean_timed_mutex, , (pthread_mutex_timedlock(&mutex, &far), pthread_mutex_unlock(&mutex)),
          (pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &far), pthread_mutex_unlock(&mutex)))
HAND_OVER(clean_timed_rwlock, , (pthread_rwlock_timedrdlock(&rwlock, &far), pthread_rwlock_unlock(&rwlock)),
          (pthread_rwlock_clockwrlock(&rwlock, CLOCK_MONOTONIC, &far), pthread_rwlock_unlock(&rwlock)))
HAND_OVER(clean_spin_lock, pthread_spin_init(&spin, 0), (pthread_spin_lock(&spin), pthread_spin_unlock(&spin)),
          (pthread_spin_trylock(&spin), pthread_spin_unlock(&spin)))
HAND_OVER(clean_c11_mutex, mtx_init(&c11_mutex, mtx_timed), (mtx_timedlock(&c11_mutex, &far), mtx_unlock(&c11_mutex)),
          (mtx_trylock(&c11_mutex), mtx_unlock(&c11_mutex)))
HAND_OVER(clean_once, , pthread_once(&once, nothing), pthread_once(&once, nothing))
HAND_OVER(clean_c11_once, , call_once(&c11_once, nothing), call_once(&c11_once, nothing))
HAND_OVER(clean_semaphore, sem_init(&semaphore, 0, 0), sem_post(&semaphore),
          (sem_clockwait(&semaphore, CLOCK_MONOTONIC, &far), sem_destroy(&semaphore)))
HAND_OVER(clean_stream_lock, , (flockfile(stdout), funlockfile(stdout)), (flockfile(stdout), funlockfile(stdout)))
HAND_OVER(clean_wide_atomic, , __atomic_store_n(&wide, 1, __ATOMIC_RELEASE), __atomic_load_n(&wide, __ATOMIC_ACQUIRE))
HAND_OVER(clean_odd_atomic, , __atomic_store(&odd, &(struct Odd){{1}}, __ATOMIC_RELEASE),
          __atomic_load(&odd, &(struct Odd){}, __ATOMIC_ACQUIRE))
HAND_OVER(clean_pipe, pipe(ends), put(ends[1]), (get(ends[0]), close(ends[0]), close(ends[1])))
HAND_OVER(clean_end_of_pipe, pipe(ends), close(ends[1]), REQUIRE(read(ends[0], &(char){0}, 1) == 0))
HAND_OVER(clean_poll, pipe(ends), put(ends[1]), REQUIRE(poll(&(struct pollfd){ends[0], POLLIN}, 1, -1) == 1))
HAND_OVER(clean_socket, socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), send(ends[1], "x", 1, 0), recv(ends[0], &(char){0}, 1, 0))
HAND_OVER(clean_eventfd, (ends[0] = eventfd(0, 0), ends[1] = fcntl(ends[0], F_DUPFD, 0)), eventfd_write(ends[1], 1),
          eventfd_read(ends[0], &(eventfd_t){0}))
HAND_OVER(clean_epoll, watch_eventfd(), eventfd_write(ends[0], 1), epoll_wait(epoll, &(struct epoll_event){0}, 1, -1))
HAND_OVER(clean_signal, block_signal(&blocked), kill(getpid(), SIGUSR2), sigwait(&blocked, &(int){0}))

// CHECK: data-race
// CHECK: 'racy_two_readers_data'
HAND_OVER(racy_two_readers, , (pthread_rwlock_rdlock(&rwlock), pthread_rwlock_unlock(&rwlock)),
          (pthread_rwlock_rdlock(&rwlock), pthread_rwlock_unlock(&rwlock)))
// CHECK: 'racy_relaxed_load_data'
HAND_OVER(racy_relaxed_load, , __atomic_store_n(&flag, 1, __ATOMIC_RELEASE), __atomic_load_n(&flag, __ATOMIC_RELAXED))
// CHECK: 'racy_other_pipe_data'
HAND_OVER(racy_other_pipe, (pipe(ends), pipe(other_ends), put(other_ends[1])), put(ends[1]), get(other_ends[0]))
// CHECK: 'racy_other_eventfd_data'
HAND_OVER(racy_other_eventfd, (ends[0] = eventfd(1, 0), ends[1] = eventfd(0, 0)), eventfd_write(ends[1], 1),
          eventfd_read(ends[0], &(eventfd_t){0}))
// CHECK: 'racy_named_data'
// CHECK: 'courier' was created
HAND_OVER(racy_named, , prctl(PR_SET_NAME, "courier"), )
// clang-format on

static void use_pipe(void) {
  put(ends[1]);
  pass_turn(1);
}

// CHECK-LABEL: case racy_close
// CHECK: data-race
// CHECK: in racy_close
// CHECK: in use_pipe
// CHECK: file descriptor {{[0-9]+}}, opened by main thread
CASE(racy_close) {
  pipe(ends);
  pthread_t user = start(use_pipe);
  await_turn(1);
  close(ends[1]);
  join(user);
}

static void close_pipe(void) {
  close(ends[1]);
  pass_turn(1);
}

// CHECK-LABEL: case racy_use_after_close
// CHECK: data-race
// CHECK: in racy_use_after_close
// CHECK: in close_pipe
CASE(racy_use_after_close) {
  pipe(ends);
  pthread_t closer = start(close_pipe);
  await_turn(1);
  REQUIRE(write(ends[1], "x", 1) == -1 && errno == EBADF);
  join(closer);
}

static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

static void signal_late(void) {
  pthread_cond_signal(&condition);
  pass_turn(1);
}

// CHECK-LABEL: case racy_condition
// CHECK: data-race
// CHECK: in racy_condition
// CHECK: in signal_late
CASE(racy_condition) {
  pthread_t signaller = start(signal_late);
  await_turn(1);
  pthread_cond_destroy(&condition);
  join(signaller);
}

static pthread_barrier_t* barrier;
static volatile int between_rounds;

static void meet_twice(void) {
  pthread_barrier_wait(barrier);
  between_rounds++;
  pthread_barrier_wait(barrier);
}

// However soon one thread reaches the second round, the other has not acquired that by leaving the first.
// CHECK-LABEL: case racy_between_rounds
// CHECK: 'between_rounds'
CASE(racy_between_rounds) {
  pthread_barrier_init(barrier = malloc(sizeof *barrier), NULL, 2);
  pthread_t other = start(meet_twice);
  meet_twice();
  join(other);
}

static void meet_and_free(void) {
  pthread_barrier_t* own = barrier;
  if (pthread_barrier_wait(own) == PTHREAD_BARRIER_SERIAL_THREAD) {
    pthread_barrier_destroy(own);
    free(own);
  }
}

CASE(clean_barrier_freed_by_its_last_user) {
  for (int round = 0; round < 50; round++) {
    pthread_barrier_init(barrier = malloc(sizeof *barrier), NULL, 2);
    pthread_t other = start(meet_and_free);
    meet_and_free();
    join(other);
  }
}

static volatile int guarded;
static pthread_mutex_t robust;

static void die_holding(void) {
  pthread_mutex_lock(&robust);
  pass_turn(1);
  guarded++;
}

CASE(clean_robust_mutex) {
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&robust, &kind);
  pthread_t holder = start(die_holding);
  await_turn(1);
  REQUIRE(pthread_mutex_lock(&robust) == EOWNERDEAD);
  guarded++;
  pthread_mutex_consistent(&robust);
  pthread_mutex_unlock(&robust);
  join(holder);
}

static void count_and_unlock(void* lock) {
  guarded++;
  pthread_mutex_unlock(lock);
}

static void wait_until_cancelled(void) {
  pthread_mutex_lock(&mutex);
  pthread_cleanup_push(count_and_unlock, &mutex);
  for (pass_turn(1);;) pthread_cond_wait(&condition, &mutex);
  pthread_cleanup_pop(0);
}

CASE(clean_cancelled_wait) {
  pthread_t waiter = start(wait_until_cancelled);
  await_turn(1);
  pthread_mutex_lock(&mutex);
  count_and_unlock(&mutex);
  pthread_cancel(waiter);
  join(waiter);
}

static tss_t key;

static void count_at_thread_exit(void* unused) { guarded++; }

static int leave_with_destructor(void* value) {
  tss_set(key, value);
  thrd_exit(-7);
}

CASE(clean_destructor_before_join) {
  tss_create(&key, count_at_thread_exit);
  thrd_t thread;
  int result;
  REQUIRE(thrd_create(&thread, leave_with_destructor, &key) == thrd_success);
  REQUIRE(thrd_join(thread, &result) == thrd_success && result == -7);
  guarded++;
}

static volatile int for_exit;

static void read_at_exit(void) { REQUIRE(for_exit == 1); }

static void register_exit_handler(void) {
  for_exit = 1;
  atexit(read_at_exit);
  pass_turn(1);
}

CASE(clean_exit_handler) {
  pthread_detach(start(register_exit_handler));
  await_turn(1);
}
