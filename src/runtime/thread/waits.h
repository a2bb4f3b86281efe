// What each thread waits for with no time limit, for other threads to see.
#pragma once

#include "platform/linux/futex_wait.h"
#include "thread/thread.h"

namespace omnisan {

struct Wait {
  enum class Kind : u8 { kLock, kJoin, kCondition, kSemaphore, kBarrier, kFutex };

  // Whether the runtime makes it as a row of short waits. The kernel then takes it for one with a limit.
  bool is_sliced() const { return kind == Kind::kLock || kind == Kind::kJoin; }

  Kind kind;
  Caller caller;
  uptr object = 0;
  ThreadId joined = kNoThread;
};

// Only its own thread writes it. What another reads from `wait` and `futex` holds if `serial` has not changed.
struct WaitMark {
  bool is_waiting() const { return serial % 2 != 0; }
  bool is_sliced() const { return is_waiting() && wait.is_sliced(); }

  std::atomic<u64> serial{0};    // counts the starts and the ends of waits
  std::atomic<u64> renewals{0};  // how often the thread has woken, and found that it must wait on
  Wait wait{};
  FutexWait futex;  // on which it last found that, if the wait is not sliced
};

inline constinit PerThread<WaitMark> wait_marks;

}  // namespace omnisan
