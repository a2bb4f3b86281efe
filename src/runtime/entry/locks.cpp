// POSIX mutexes, read-write locks, spin locks and condition variables.
#include <pthread.h>

#include <cerrno>

#include "check/sync.h"
#include "entry/interpose.h"

// The form of clean-up handler that needs neither exceptions nor setjmp.
extern "C" void _pthread_cleanup_push(_pthread_cleanup_buffer* buffer, void (*routine)(void*), void* argument);
extern "C" void _pthread_cleanup_pop(_pthread_cleanup_buffer* buffer, int execute);

namespace omnisan {
namespace {

OMNISAN_INLINE int after_locking(int error, Caller caller, const volatile void* lock, bool shared) {
  if (error == 0 || error == EOWNERDEAD) {
    in_runtime([&](Thread& thread) { note_locked(thread, caller, address_of(lock), shared); });
  }
  return error;
}

OMNISAN_INLINE void before_unlocking(Caller caller, const volatile void* lock) {
  in_runtime([&](Thread& thread) { note_unlocking(thread, caller, address_of(lock)); });
}

template <typename Lock>
int after_reset(int error, Caller caller, Lock* lock) {
  if (error == 0) in_runtime([&](Thread& thread) { note_lock_reset(thread, caller, address_of(lock), sizeof *lock); });
  return error;
}

// A wait gives up its mutex, and has it again when it returns or is cancelled.
template <typename Wait>
OMNISAN_INLINE int wait_with(Caller caller, pthread_mutex_t* mutex, Wait real_wait) {
  struct Relock {
    Caller caller;
    pthread_mutex_t* mutex;
  } relock{caller, mutex};
  before_unlocking(caller, mutex);
  _pthread_cleanup_buffer buffer;
  _pthread_cleanup_push(
      &buffer,
      [](void* pointer) {
        const auto& again = *static_cast<Relock*>(pointer);
        after_locking(0, again.caller, again.mutex, false);
      },
      &relock);
  const int error = real_wait();
  _pthread_cleanup_pop(&buffer, error == EPERM ? 0 : 1);
  return error;
}

}  // namespace

// Each takes the function's parameters, of which the first is `lock`, and then their names.
#define OMNISAN_UNPACK(...) __VA_ARGS__

#define OMNISAN_TAKES(name, shared, parameters, arguments)                                    \
  OMNISAN_INTERPOSE(int, name, OMNISAN_UNPACK parameters) {                                   \
    const Caller caller = OMNISAN_CALLER();                                                   \
    return after_locking(OMNISAN_REAL(name)(OMNISAN_UNPACK arguments), caller, lock, shared); \
  }

#define OMNISAN_GIVES_UP(name, parameter)     \
  OMNISAN_INTERPOSE(int, name, parameter) {   \
    before_unlocking(OMNISAN_CALLER(), lock); \
    return OMNISAN_REAL(name)(lock);          \
  }

#define OMNISAN_RESETS(name, parameters, arguments)                                 \
  OMNISAN_INTERPOSE(int, name, OMNISAN_UNPACK parameters) {                         \
    const Caller caller = OMNISAN_CALLER();                                         \
    return after_reset(OMNISAN_REAL(name)(OMNISAN_UNPACK arguments), caller, lock); \
  }

#define OMNISAN_WAITS(name, parameters, arguments)                                                          \
  OMNISAN_INTERPOSE(int, name, OMNISAN_UNPACK parameters) {                                                 \
    return wait_with(OMNISAN_CALLER(), lock, [&] { return OMNISAN_REAL(name)(OMNISAN_UNPACK arguments); }); \
  }

// clang-format off
OMNISAN_RESETS(pthread_mutex_init, (pthread_mutex_t* lock, const pthread_mutexattr_t* kind), (lock, kind))
OMNISAN_RESETS(pthread_mutex_destroy, (pthread_mutex_t* lock), (lock))
OMNISAN_TAKES(pthread_mutex_lock, false, (pthread_mutex_t* lock), (lock))
OMNISAN_TAKES(pthread_mutex_trylock, false, (pthread_mutex_t* lock), (lock))
OMNISAN_TAKES(pthread_mutex_timedlock, false, (pthread_mutex_t* lock, const timespec* limit), (lock, limit))
OMNISAN_TAKES(pthread_mutex_clocklock, false, (pthread_mutex_t* lock, clockid_t clock, const timespec* limit), (lock, clock, limit))
OMNISAN_GIVES_UP(pthread_mutex_unlock, pthread_mutex_t* lock)

OMNISAN_RESETS(pthread_rwlock_init, (pthread_rwlock_t* lock, const pthread_rwlockattr_t* kind), (lock, kind))
OMNISAN_RESETS(pthread_rwlock_destroy, (pthread_rwlock_t* lock), (lock))
OMNISAN_TAKES(pthread_rwlock_rdlock, true, (pthread_rwlock_t* lock), (lock))
OMNISAN_TAKES(pthread_rwlock_tryrdlock, true, (pthread_rwlock_t* lock), (lock))
OMNISAN_TAKES(pthread_rwlock_timedrdlock, true, (pthread_rwlock_t* lock, const timespec* limit), (lock, limit))
OMNISAN_TAKES(pthread_rwlock_clockrdlock, true, (pthread_rwlock_t* lock, clockid_t clock, const timespec* limit), (lock, clock, limit))
OMNISAN_TAKES(pthread_rwlock_wrlock, false, (pthread_rwlock_t* lock), (lock))
OMNISAN_TAKES(pthread_rwlock_trywrlock, false, (pthread_rwlock_t* lock), (lock))
OMNISAN_TAKES(pthread_rwlock_timedwrlock, false, (pthread_rwlock_t* lock, const timespec* limit), (lock, limit))
OMNISAN_TAKES(pthread_rwlock_clockwrlock, false, (pthread_rwlock_t* lock, clockid_t clock, const timespec* limit), (lock, clock, limit))
OMNISAN_GIVES_UP(pthread_rwlock_unlock, pthread_rwlock_t* lock)

OMNISAN_RESETS(pthread_spin_init, (pthread_spinlock_t* lock, int kind), (lock, kind))
OMNISAN_RESETS(pthread_spin_destroy, (pthread_spinlock_t* lock), (lock))
OMNISAN_TAKES(pthread_spin_lock, false, (pthread_spinlock_t* lock), (lock))
OMNISAN_TAKES(pthread_spin_trylock, false, (pthread_spinlock_t* lock), (lock))
OMNISAN_GIVES_UP(pthread_spin_unlock, pthread_spinlock_t* lock)

OMNISAN_WAITS(pthread_cond_wait, (pthread_cond_t* condition, pthread_mutex_t* lock), (condition, lock))
OMNISAN_WAITS(pthread_cond_timedwait, (pthread_cond_t* condition, pthread_mutex_t* lock, const timespec* limit), (condition, lock, limit))
OMNISAN_WAITS(pthread_cond_clockwait, (pthread_cond_t* condition, pthread_mutex_t* lock, clockid_t clock, const timespec* limit), (condition, lock, clock, limit))
// clang-format on

}  // namespace omnisan
