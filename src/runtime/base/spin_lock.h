// The runtime's only kind of lock. It is held for a few instructions, or by a thread that prints a report.
#pragma once

#include <atomic>

#include "base/lock_rank.h"
#include "base/system_call.h"
#include "platform/x86_64/processor.h"

// For clang's thread-safety analysis, which the build makes an error.
#define OMNISAN_GUARDED_BY(lock) __attribute__((guarded_by(lock)))
#define OMNISAN_REQUIRES(lock) __attribute__((requires_capability(lock)))
#define OMNISAN_LOCKS(...) __attribute__((acquire_capability(__VA_ARGS__)))
#define OMNISAN_TRIES_LOCK(...) __attribute__((try_acquire_capability(true __VA_OPT__(, ) __VA_ARGS__)))
#define OMNISAN_UNLOCKS(...) __attribute__((release_capability(__VA_ARGS__)))
// For a function whose locks the analysis cannot follow: a lambda that runs under its maker's lock, or a function that
// takes a varying number of them.
#define OMNISAN_LOCKS_UNANALYZED __attribute__((no_thread_safety_analysis))

namespace omnisan {

// One wait in a retry loop: spins at first, then lets the thread that is waited for run.
class Backoff {
 public:
  void wait() {
    if (++rounds_ < 64) {
      relax_processor();
    } else if (rounds_ < 1024) {
      yield_processor();
    } else {
      const long nap[2] = {0, 100'000};
      kernel::nanosleep(nap, nullptr);
    }
  }

 private:
  u64 rounds_ = 0;
};

OMNISAN_NOINLINE inline void wait_and_take(std::atomic<bool>& held) {
  Backoff backoff;
  while (held.load(std::memory_order_relaxed) || held.exchange(true, std::memory_order_acquire)) backoff.wait();
}

// The rank is part of the type, so that a lock is all zero bytes and a table of them takes no room in the file.
template <LockRank Rank>
class __attribute__((capability("lock"))) SpinLock {
 public:
  bool try_lock() OMNISAN_TRIES_LOCK() {
    if (held_.exchange(true, std::memory_order_acquire)) return false;
    HeldRanks::add(Rank);
    return true;
  }
  void lock() OMNISAN_LOCKS() {
    HeldRanks::check_may_wait_for(Rank);
    if (held_.exchange(true, std::memory_order_acquire)) [[unlikely]]
      wait_and_take(held_);
    HeldRanks::add(Rank);
  }
  void unlock() OMNISAN_UNLOCKS() {
    OMNISAN_CHECK(held_.load(std::memory_order_relaxed));
    HeldRanks::remove(Rank);
    held_.store(false, std::memory_order_release);
  }

 private:
  std::atomic<bool> held_{false};
};

template <LockRank Rank>
class [[nodiscard]] __attribute__((scoped_lockable)) Locked {
 public:
  explicit Locked(SpinLock<Rank>& lock) OMNISAN_LOCKS(lock) : lock_(lock) { lock_.lock(); }
  ~Locked() OMNISAN_UNLOCKS() { lock_.unlock(); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  SpinLock<Rank>& lock_;
};

}  // namespace omnisan
