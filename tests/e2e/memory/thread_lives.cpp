// Threads that are joined twice or never, and races with the start or the end of an object's life.
// RUN: %cxx -O1 -w %s -o %t && %t 2>&1 | %expect %s
// RUN: env TSAN_OPTIONS=report_thread_leaks=0 %t never_joined 2>&1 | %expect %s --check-prefix=OFF
// RUN: echo thread:start > %t.supp
// RUN: env TSAN_OPTIONS=suppressions=%t.supp %t never_joined 2>&1 | %expect %s --check-prefix=OFF
// OFF: exit 0
#include <errno.h>
#include <pthread.h>
#include <sanitizer/tsan_interface.h>
#include <signal.h>
#include <sys/syscall.h>

#include <atomic>
#include <thread>

#include "Inputs/scenarios.h"

// Orders two threads in time, and in no other way.
class Cue {
 public:
  void give(long value = 1) { value_.store(value, std::memory_order_relaxed); }
  long take() const {
    while (value_.load(std::memory_order_relaxed) == 0) sched_yield();
    return value_.load(std::memory_order_relaxed);
  }

 private:
  std::atomic<long> value_{0};
};

Cue cue;

NOINLINE pthread_t start_and_see_end() {
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void* nothing) { return cue.give(gettid()), nothing; }, nullptr);
  while (syscall(SYS_tgkill, getpid(), cue.take(), 0) == 0) sched_yield();
  cue.give(0);
  return thread;
}

// CHECK-LABEL: == never_joined
// CHECK: SUMMARY: OmniSanitizer: thread-leak {{.*}} in start_and_see_end
SCENARIO(never_joined) { start_and_see_end(); }

// CHECK-LABEL: == program_gives_up
// CHECK-NEXT: exit 3
SCENARIO(program_gives_up) {
  start_and_see_end();
  exit(3);
}

// CHECK-LABEL: == handles_come_back
// CHECK-NEXT: exit 0
SCENARIO(handles_come_back) {
  for (int round = 0; round < 6; ++round) {
    const pthread_t thread = start_and_see_end();
    REQUIRE((round % 3 == 0 ? pthread_detach(thread) : pthread_join(thread, nullptr)) == 0);
  }
  pthread_t still_running;
  pthread_create(&still_running, nullptr, [](void* nothing) { return pause(), nothing; }, nullptr);
}

// CHECK-LABEL: == joined_twice
// CHECK: joined a second time
// CHECK: It was joined here
// CHECK: SUMMARY: OmniSanitizer: thread-misuse
// CHECK: detached after it had been joined
// CHECK: SUMMARY: OmniSanitizer: thread-misuse
SCENARIO(joined_twice) {
  const pthread_t thread = start_and_see_end();
  pthread_join(thread, nullptr);
  REQUIRE(pthread_join(thread, nullptr) == ESRCH);
  REQUIRE(pthread_detach(thread) == ESRCH);
}

// CHECK-LABEL: == read_before_allocation
// CHECK: Previous write {{.*}} in the block's allocation
// CHECK: SUMMARY: OmniSanitizer: data-race
SCENARIO(read_before_allocation) {
  std::thread reader([] { opaque(*reinterpret_cast<int*>(cue.take())); });
  void* block = calloc(1, 100);
  cue.give(reinterpret_cast<long>(block));
  reader.join();
  free(block);
}

// CHECK-LABEL: == destroyed_beside_their_use
// CHECK: pthread_cond_destroy
// CHECK: SUMMARY: OmniSanitizer: data-race
// CHECK: pthread_barrier_destroy
// CHECK: SUMMARY: OmniSanitizer: data-race
SCENARIO(destroyed_beside_their_use) {
  static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  static pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, 1);
  std::thread user([] {
    pthread_cond_signal(&condition);
    pthread_barrier_wait(&barrier);
    cue.give();
  });
  cue.take();
  pthread_cond_destroy(&condition);
  pthread_barrier_destroy(&barrier);
  user.join();
}

// CHECK-LABEL: == static_lock_outlives_its_destructor
// CHECK-NEXT: exit 0
SCENARIO(static_lock_outlives_its_destructor) {
  static int lock;
  __tsan_mutex_pre_lock(&lock, 0), __tsan_mutex_post_lock(&lock, 0, 0);
  __tsan_mutex_destroy(&lock, __tsan_mutex_not_static);
  __tsan_mutex_pre_unlock(&lock, 0), __tsan_mutex_post_unlock(&lock, 0);
}

int guarded;
int unguarded;

// CHECK-LABEL: == holder_dies
// CHECK: global variable 'unguarded'
// CHECK: SUMMARY: OmniSanitizer: data-race
SCENARIO(holder_dies) {
  static pthread_mutex_t mutex;
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&mutex, &kind);
  static Cue locked;
  std::thread([] { pthread_mutex_lock(&mutex), guarded = 1, locked.give(); }).detach();
  std::thread bystander([] { *opaque(&unguarded) = 1, opaque(0), cue.give(); });
  locked.take(), cue.take();
  REQUIRE(pthread_mutex_lock(&mutex) == EOWNERDEAD);
  opaque(guarded + unguarded);
  bystander.join();
}
