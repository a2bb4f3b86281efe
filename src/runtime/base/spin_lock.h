// The runtime's only kind of lock. It is held for a few instructions, or by a thread that prints a report.
#pragma once

#include <atomic>

#include "base/system_call.h"

namespace omnisan {

// One wait in a retry loop: spins at first, then lets the thread that is waited for run.
class Backoff {
 public:
  void wait() {
    if (++rounds_ < 64) {
      __builtin_ia32_pause();
    } else if (rounds_ < 1024) {
      yield_processor();
    } else {
      const long nap[2] = {0, 100'000};
      system_call(SYS_nanosleep, nap, nullptr);
    }
  }

 private:
  u64 rounds_ = 0;
};

class SpinLock {
 public:
  bool try_lock() { return !held_.exchange(true, std::memory_order_acquire); }
  void lock() {
    if (!try_lock()) [[unlikely]]
      wait_and_lock();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  OMNISAN_NOINLINE void wait_and_lock() {
    for (Backoff backoff; held_.load(std::memory_order_relaxed) || !try_lock();) backoff.wait();
  }

  std::atomic<bool> held_{false};
};

class [[nodiscard]] Locked {
 public:
  explicit Locked(SpinLock& lock) : lock_(lock) { lock_.lock(); }
  ~Locked() { lock_.unlock(); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  SpinLock& lock_;
};

}  // namespace omnisan
