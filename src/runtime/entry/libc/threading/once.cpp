// Initialisation that runs once: pthread_once, and the guards of C++'s local statics.
#include <linux/futex.h>
#include <pthread.h>

#include <climits>

#include "entry/interpose.h"
#include "sync/sync.h"

namespace omnisan {
namespace {

struct OnceCall {
  pthread_once_t* control;
  void (*routine)();
};

constinit thread_local OnceCall pending_once{};

void run_once() {
  const OnceCall call = pending_once;
  // An earlier attempt may have ended in an exception.
  in_runtime([&](Thread& thread) { acquire_at(thread, address_of(call.control)); });
  call.routine();
  in_runtime([&](Thread& thread) { release_at(thread, address_of(call.control)); });
}

// The states of a guard, as in libstdc++: a library that has its own copy may share a guard with us.
constexpr u32 kDone = 1;
constexpr u32 kRunning = 1 << 8;
constexpr u32 kAwaited = 1 << 16;

void finish_guard(std::atomic<u32>* guard, u32 state) {
  in_runtime([&](Thread& thread) { release_at(thread, address_of(guard)); });
  if ((guard->exchange(state) & kAwaited) != 0) kernel::futex(guard, FUTEX_WAKE, INT_MAX);
}

}  // namespace

OMNISAN_INTERPOSE(int, pthread_once, pthread_once_t* control, void (*routine)()) {
  pending_once = {control, routine};
  const int error = OMNISAN_REAL(pthread_once)(control, run_once);
  in_runtime([&](Thread& thread) { acquire_at(thread, address_of(control)); });
  return error;
}

OMNISAN_DEFINE(void, call_once, pthread_once_t* control, void (*routine)()) { own_pthread_once(control, routine); }

// Returns 1 if the caller is to initialise the object.
OMNISAN_DEFINE(int, __cxa_guard_acquire, std::atomic<u32>* guard) {
  u32 state = 0;
  while (!guard->compare_exchange_strong(state, kRunning) && (state & kDone) == 0) {
    if (guard->compare_exchange_strong(state, kRunning | kAwaited)) {
      kernel::futex(guard, FUTEX_WAIT, kRunning | kAwaited, nullptr);
    }
    state = 0;
  }
  in_runtime([&](Thread& thread) { acquire_at(thread, address_of(guard)); });
  return state == 0 ? 1 : 0;
}

OMNISAN_DEFINE(void, __cxa_guard_release, std::atomic<u32>* guard) { finish_guard(guard, kDone); }
OMNISAN_DEFINE(void, __cxa_guard_abort, std::atomic<u32>* guard) { finish_guard(guard, 0); }

}  // namespace omnisan
