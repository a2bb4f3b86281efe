// What glibc keeps for threads and their locks, where its interface does not tell.
#pragma once

#include <dlfcn.h>
#include <pthread.h>

#include "platform/compiler.h"

// The form of clean-up handler that needs neither exceptions nor setjmp.
extern "C" void _pthread_cleanup_push(_pthread_cleanup_buffer* buffer, void (*routine)(void*), void* argument);
extern "C" void _pthread_cleanup_pop(_pthread_cleanup_buffer* buffer, int execute);

namespace omnisan::glibc {

// It keeps these two for pthread_cancel and for setuid, and must always get them.
inline constexpr int kCancelSignal = 32;
inline constexpr int kSetIdSignal = 33;

// A thread's record starts at the thread pointer. It holds the pthread-specific data, the thread's result, and the
// pointer to its table of thread-local blocks. The static thread-local storage lies below it.
struct ThreadStorage {
  // It calls the loader. A glibc that does not tell gets a generous guess.
  static ThreadStorage measure() {
    const auto* record_size = static_cast<const u32*>(dlsym(RTLD_DEFAULT, "_thread_db_sizeof_pthread"));
    const auto get_sizes = reinterpret_cast<void (*)(usize*, usize*)>(dlsym(RTLD_DEFAULT, "_dl_get_tls_static_info"));
    dlerror();
    if (record_size == nullptr || get_sizes == nullptr) return {};
    usize both = 0;
    usize alignment = 0;
    get_sizes(&both, &alignment);
    return {*record_size, both - *record_size};
  }

  Range around(uptr thread_pointer) const { return {thread_pointer - static_size, thread_pointer + record_size}; }

  usize record_size = kPageSize;
  usize static_size = 64 * kKiB;
};

// The end of the mapping that holds this thread's stack and thread-local storage, if it is not the first thread.
inline uptr end_of_own_stack() { return round_up(pthread_self() + 1, kPageSize); }

// A mutex's `__kind`, which the static initialisers have made part of the ABI.
class MutexKind {
 public:
  explicit MutexKind(const pthread_mutex_t* mutex) : bits_(__atomic_load_n(&mutex->__data.__kind, __ATOMIC_RELAXED)) {}

  bool is_destroyed() const { return bits_ == -1; }

  // The others can be freed by a death or by another process, or do not take a time on the monotonic clock.
  bool is_ordinary() const { return (bits_ & (kRobust | kPriorityInherit | kPriorityProtect | kProcessShared)) == 0; }

  // Whether an unlock by a thread that does not hold it fails.
  bool refuses_strangers() const {
    const int type = bits_ & kTypeBits;
    return type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK ||
           (bits_ & (kRobust | kPriorityInherit)) != 0;
  }

 private:
  static constexpr int kTypeBits = 3;
  static constexpr int kRobust = 16;
  static constexpr int kPriorityInherit = 32;
  static constexpr int kPriorityProtect = 64;
  static constexpr int kProcessShared = 128;

  int bits_;
};

// Whether a thread is inside a wait for it. The low bits are flags.
inline bool has_waiters(const pthread_cond_t* condition) {
  return __atomic_load_n(&condition->__data.__wrefs, __ATOMIC_RELAXED) >> 3 != 0;
}

inline bool is_process_shared(const pthread_cond_t* condition) {
  return (__atomic_load_n(&condition->__data.__wrefs, __ATOMIC_RELAXED) & 1) != 0;
}

inline bool is_process_shared(const pthread_rwlock_t* lock) { return lock->__data.__shared != 0; }

}  // namespace omnisan::glibc
