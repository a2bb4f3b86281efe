// Mutexes, read-write locks, spin locks and condition variables.
#include "entry/libc/threading/locks.h"

#include "entry/announce.h"
#include "entry/interpose.h"
#include "entry/libc/threading/c11.h"
#include "entry/libc/threading/lookout.h"
#include "entry/libc/threading/made_or_destroyed.h"
#include "entry/libc/threading/waiting.h"
#include "hang/hang_report.h"
#include "locks/dead_holders.h"
#include "locks/locks.h"
#include "platform/glibc/threads.h"
#include "sync/sync.h"
#include "thread/registry.h"

namespace omnisan {

static void announce_waking(Caller caller, pthread_mutex_t* mutex);

namespace {

u32 unlock_flags(const pthread_mutex_t* mutex) {
  return glibc::MutexKind(mutex).refuses_strangers() ? kRefusesStrangers : 0;
}

OMNISAN_INLINE int after_locking(int error, Caller caller, const volatile void* lock, u32 flags) {
  if (error != 0 && error != EOWNERDEAD) return error;
  in_runtime([&](Thread& thread) {
    if (error == EOWNERDEAD) come_after_dead_holder(thread, address_of(lock));
    note_locked(thread, caller, address_of(lock), flags);
  });
  return error;
}

OMNISAN_INLINE void before_unlocking(Caller caller, const volatile void* lock, u32 flags) {
  in_runtime([&](Thread& thread) { note_unlocking(thread, caller, address_of(lock), flags); });
}

void before_destroying(Caller caller, const volatile void* lock) {
  in_runtime([&](Thread& thread) { check_not_held(thread, caller, address_of(lock)); });
}

void misuse(Caller caller, const volatile void* lock, Remark what) {
  in_runtime(
      [&](Thread& thread) { report_misuse(thread, caller, address_of(lock), what, holder_of(address_of(lock))); });
}

template <typename Take, typename TakeBy>
OMNISAN_INLINE int take_read_write_lock(Caller caller, pthread_rwlock_t* lock, u32 flags, Take take, Take try_take,
                                        TakeBy take_by) {
  announce(Step::kLock, caller, lock);
  int error = 0;
  if (!options.detect_deadlocks || glibc::is_process_shared(lock)) {
    error = take(lock);
  } else if (try_take(lock) != 0) {
    error = wait_watchfully(caller, {address_of(lock), flags == kSharedLock},
                            [&](const timespec* limit) { return take_by(lock, CLOCK_MONOTONIC, limit); });
  }
  if (error == EDEADLK) misuse(caller, lock, Remark::kRelockedByWriter);
  return after_locking(error, caller, lock, flags);
}

// A wait gives up its mutex, and has it again when it returns or is cancelled.
template <typename Wait>
OMNISAN_INLINE int wait_with(Caller caller, pthread_cond_t* condition, pthread_mutex_t* mutex, Wait real_wait) {
  struct Relock {
    Caller caller;
    pthread_mutex_t* mutex;
    u32 flags = 0;
    int error = 0;
  } relock{caller, mutex};
  announce(Step::kWait, caller, condition);
  const u32 flags = unlock_flags(mutex);
  in_runtime([&](Thread& thread) {
    note_object_used(thread, caller, address_of(condition));
    const std::optional<Hold> ended = note_unlocking(thread, caller, address_of(mutex), flags);
    if (ended && ended->in_lock_order) relock.flags = kStaysInLockOrder;
  });
  _pthread_cleanup_buffer buffer;
  _pthread_cleanup_push(
      &buffer,
      [](void* pointer) {
        const auto& again = *static_cast<Relock*>(pointer);
        after_locking(again.error == EOWNERDEAD ? EOWNERDEAD : 0, again.caller, again.mutex, again.flags);
      },
      &relock);
  relock.error = real_wait();
  if (is_exploring && (relock.error == 0 || relock.error == ETIMEDOUT)) announce_waking(caller, mutex);
  _pthread_cleanup_pop(&buffer, relock.error == EPERM || relock.error == ENOTRECOVERABLE ? 0 : 1);
  return relock.error;
}

}  // namespace

// Each takes the function's parameters, of which one is `object`, and then their names.
#define OMNISAN_UNPACK(...) __VA_ARGS__

#define OMNISAN_MAKES(name, parameters, arguments)                                    \
  OMNISAN_INTERPOSE(int, name, OMNISAN_UNPACK parameters) {                           \
    const Caller caller = OMNISAN_CALLER();                                           \
    return after_reset(OMNISAN_REAL(name)(OMNISAN_UNPACK arguments), caller, object); \
  }

#define OMNISAN_DESTROYS(name, parameter)                           \
  OMNISAN_INTERPOSE(int, name, parameter) {                         \
    const Caller caller = OMNISAN_CALLER();                         \
    before_destroying(caller, object);                              \
    return after_reset(OMNISAN_REAL(name)(object), caller, object); \
  }

#define OMNISAN_TRIES(name, flags, parameters, arguments)                                                     \
  OMNISAN_INTERPOSE(int, name, OMNISAN_UNPACK parameters) {                                                   \
    const Caller caller = OMNISAN_CALLER();                                                                   \
    announce(Step::kLock, caller, object);                                                                    \
    return after_locking(OMNISAN_REAL(name)(OMNISAN_UNPACK arguments), caller, object, kMayGiveUp | (flags)); \
  }

#define OMNISAN_GIVES_UP(name, flags, parameter)       \
  OMNISAN_INTERPOSE(int, name, parameter) {            \
    before_unlocking(OMNISAN_CALLER(), object, flags); \
    return OMNISAN_REAL(name)(object);                 \
  }

#define OMNISAN_WAITS(name, parameters, arguments)                                                                   \
  OMNISAN_INTERPOSE(int, name, OMNISAN_UNPACK parameters) {                                                          \
    return wait_with(OMNISAN_CALLER(), object, mutex, [&] { return OMNISAN_REAL(name)(OMNISAN_UNPACK arguments); }); \
  }

#define OMNISAN_WAKES(name)                                                                     \
  OMNISAN_INTERPOSE(int, name, pthread_cond_t* object) {                                        \
    const Caller caller = OMNISAN_CALLER();                                                     \
    announce(Step::kNotify, caller, object);                                                    \
    note_waking(object);                                                                        \
    in_runtime([&](Thread& thread) { note_notification(thread, caller, address_of(object)); }); \
    return OMNISAN_REAL(name)(object);                                                          \
  }

// clang-format off
OMNISAN_MAKES(pthread_mutex_init, (pthread_mutex_t* object, const pthread_mutexattr_t* kind), (object, kind))
OMNISAN_DESTROYS(pthread_mutex_destroy, pthread_mutex_t* object)
OMNISAN_TRIES(pthread_mutex_timedlock, 0, (pthread_mutex_t* object, const timespec* limit), (object, limit))
OMNISAN_TRIES(pthread_mutex_clocklock, 0, (pthread_mutex_t* object, clockid_t clock, const timespec* limit), (object, clock, limit))
OMNISAN_GIVES_UP(pthread_mutex_unlock, unlock_flags(object), pthread_mutex_t* object)

OMNISAN_MAKES(pthread_rwlock_init, (pthread_rwlock_t* object, const pthread_rwlockattr_t* kind), (object, kind))
OMNISAN_DESTROYS(pthread_rwlock_destroy, pthread_rwlock_t* object)
OMNISAN_TRIES(pthread_rwlock_tryrdlock, kSharedLock, (pthread_rwlock_t* object), (object))
OMNISAN_TRIES(pthread_rwlock_timedrdlock, kSharedLock, (pthread_rwlock_t* object, const timespec* limit), (object, limit))
OMNISAN_TRIES(pthread_rwlock_clockrdlock, kSharedLock, (pthread_rwlock_t* object, clockid_t clock, const timespec* limit), (object, clock, limit))
OMNISAN_TRIES(pthread_rwlock_trywrlock, 0, (pthread_rwlock_t* object), (object))
OMNISAN_TRIES(pthread_rwlock_timedwrlock, 0, (pthread_rwlock_t* object, const timespec* limit), (object, limit))
OMNISAN_TRIES(pthread_rwlock_clockwrlock, 0, (pthread_rwlock_t* object, clockid_t clock, const timespec* limit), (object, clock, limit))
OMNISAN_GIVES_UP(pthread_rwlock_unlock, 0, pthread_rwlock_t* object)

OMNISAN_MAKES(pthread_spin_init, (pthread_spinlock_t* object, int kind), (object, kind))
OMNISAN_DESTROYS(pthread_spin_destroy, pthread_spinlock_t* object)
OMNISAN_TRIES(pthread_spin_trylock, 0, (pthread_spinlock_t* object), (object))
OMNISAN_GIVES_UP(pthread_spin_unlock, 0, pthread_spinlock_t* object)

OMNISAN_MAKES(pthread_cond_init, (pthread_cond_t* object, const pthread_condattr_t* kind), (object, kind))
OMNISAN_MAKES(pthread_cond_destroy, (pthread_cond_t* object), (object))
OMNISAN_WAKES(pthread_cond_signal)
OMNISAN_WAKES(pthread_cond_broadcast)
OMNISAN_WAITS(pthread_cond_timedwait, (pthread_cond_t* object, pthread_mutex_t* mutex, const timespec* limit), (object, mutex, limit))
OMNISAN_WAITS(pthread_cond_clockwait, (pthread_cond_t* object, pthread_mutex_t* mutex, clockid_t clock, const timespec* limit), (object, mutex, clock, limit))
// clang-format on

static int wait_without_limit(Caller caller, pthread_cond_t* condition, pthread_mutex_t* mutex);

OMNISAN_INTERPOSE(int, pthread_cond_wait, pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return wait_without_limit(OMNISAN_CALLER(), condition, mutex);
}

static int wait_without_limit(Caller caller, pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return wait_with(caller, condition, mutex, [&] {
    return wait_under_watch({Wait::Kind::kCondition, caller, address_of(condition)},
                            [&] { return OMNISAN_REAL(pthread_cond_wait)(condition, mutex); });
  });
}

OMNISAN_INTERPOSE(int, pthread_mutex_trylock, pthread_mutex_t* mutex) { return try_mutex(OMNISAN_CALLER(), mutex); }

int try_mutex(Caller caller, pthread_mutex_t* mutex) {
  announce(Step::kLock, caller, mutex);
  return after_locking(OMNISAN_REAL(pthread_mutex_trylock)(mutex), caller, mutex, kMayGiveUp);
}

OMNISAN_INTERPOSE(int, pthread_mutex_lock, pthread_mutex_t* mutex) { return lock_mutex(OMNISAN_CALLER(), mutex); }

int lock_mutex(Caller caller, pthread_mutex_t* mutex) {
  announce(Step::kLock, caller, mutex);
  int error = 0;
  if (!options.detect_deadlocks || !glibc::MutexKind(mutex).is_ordinary()) {
    error = OMNISAN_REAL(pthread_mutex_lock)(mutex);
  } else if (OMNISAN_REAL(pthread_mutex_trylock)(mutex) != 0) {
    error = wait_watchfully(caller, {address_of(mutex)}, [mutex](const timespec* limit) {
      return OMNISAN_REAL(pthread_mutex_clocklock)(mutex, CLOCK_MONOTONIC, limit);
    });
  }
  if (error == EINVAL && glibc::MutexKind(mutex).is_destroyed()) misuse(caller, mutex, Remark::kLockedAfterDestruction);
  return after_locking(error, caller, mutex, 0);
}

// Giving the mutex up for a hold is as if the wait had been slow to take it back.
static void announce_waking(Caller caller, pthread_mutex_t* mutex) {
  if (!explore::may_hold() || !glibc::MutexKind(mutex).is_ordinary() || !current_thread().holds.empty())
    return announce(Step::kWake, caller, mutex);
  OMNISAN_REAL(pthread_mutex_unlock)(mutex);
  announce(Step::kWake, caller, mutex);
  OMNISAN_REAL(pthread_mutex_lock)(mutex);
}

OMNISAN_INTERPOSE(int, pthread_rwlock_rdlock, pthread_rwlock_t* lock) {
  return take_read_write_lock(OMNISAN_CALLER(), lock, kSharedLock, OMNISAN_REAL(pthread_rwlock_rdlock),
                              OMNISAN_REAL(pthread_rwlock_tryrdlock), OMNISAN_REAL(pthread_rwlock_clockrdlock));
}

OMNISAN_INTERPOSE(int, pthread_rwlock_wrlock, pthread_rwlock_t* lock) {
  return take_read_write_lock(OMNISAN_CALLER(), lock, 0, OMNISAN_REAL(pthread_rwlock_wrlock),
                              OMNISAN_REAL(pthread_rwlock_trywrlock), OMNISAN_REAL(pthread_rwlock_clockwrlock));
}

// A spin lock does not say whether it is shared between processes. In the child of a fork, what looks like a hold of
// ours may therefore be the parent's.
OMNISAN_DEFINE(int, pthread_spin_lock, pthread_spinlock_t* lock) {
  const Caller caller = OMNISAN_CALLER();
  announce(Step::kLock, caller, lock);
  Backoff backoff;
  const auto spin_for_a_while = [&](const timespec* /*limit*/) {
    constexpr int kRoundsOfAboutOneSlice = 2500;
    for (int round = 0; round < kRoundsOfAboutOneSlice; ++round, backoff.wait()) {
      if (OMNISAN_REAL(pthread_spin_trylock)(lock) == 0) return 0;
    }
    return ETIMEDOUT;
  };
  for (int error = spin_for_a_while(nullptr); error != 0;) {
    const bool watched = options.detect_deadlocks && !thread_registry.is_in_forked_child();
    error = watched ? wait_watchfully(caller, {address_of(lock)}, spin_for_a_while) : spin_for_a_while(nullptr);
  }
  return after_locking(0, caller, lock, 0);
}

// C11's mutexes and conditions are those of POSIX, which glibc reaches without the public names.

OMNISAN_INTERPOSE(int, mtx_init, pthread_mutex_t* mutex, int type) {
  const Caller caller = OMNISAN_CALLER();
  return after_reset(OMNISAN_REAL(mtx_init)(mutex, type), caller, mutex);
}

OMNISAN_DEFINE(void, mtx_destroy, pthread_mutex_t* mutex) {
  const Caller caller = OMNISAN_CALLER();
  before_destroying(caller, mutex);
  after_reset(OMNISAN_REAL(pthread_mutex_destroy)(mutex), caller, mutex);
}

OMNISAN_DEFINE(int, mtx_lock, pthread_mutex_t* mutex) { return c11_result(lock_mutex(OMNISAN_CALLER(), mutex)); }

OMNISAN_DEFINE(int, cnd_wait, pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return c11_result(wait_without_limit(OMNISAN_CALLER(), condition, mutex));
}

OMNISAN_DEFINE(int, cnd_timedwait, pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* limit) {
  return c11_result(wait_with(OMNISAN_CALLER(), condition, mutex,
                              [&] { return OMNISAN_REAL(pthread_cond_timedwait)(condition, mutex, limit); }));
}

OMNISAN_DEFINE(void, cnd_destroy, pthread_cond_t* condition) {
  const Caller caller = OMNISAN_CALLER();
  after_reset(OMNISAN_REAL(pthread_cond_destroy)(condition), caller, condition);
}

// These return zero on success, and no other result that could be mistaken.
static_assert(thrd_success == 0);
// clang-format off
OMNISAN_TRIES(mtx_trylock, 0, (pthread_mutex_t* object), (object))
OMNISAN_TRIES(mtx_timedlock, 0, (pthread_mutex_t* object, const timespec* limit), (object, limit))
OMNISAN_GIVES_UP(mtx_unlock, unlock_flags(object), pthread_mutex_t* object)
OMNISAN_MAKES(cnd_init, (pthread_cond_t* object), (object))
OMNISAN_WAKES(cnd_signal)
OMNISAN_WAKES(cnd_broadcast)
// clang-format on

}  // namespace omnisan
