#include "entry/libc/threading/waiting.h"

#include <cerrno>

#include "entry/in_runtime.h"
#include "entry/libc/threading/lookout.h"

namespace omnisan {
namespace {

timespec end_of_next_slice() {
  constexpr long kSecond = 1'000'000'000;
  timespec now{};
  kernel::clock_gettime(CLOCK_MONOTONIC, &now);  // the program may have replaced the C library's clock
  const long nanoseconds = now.tv_nsec + kSecond / 4;
  return {now.tv_sec + nanoseconds / kSecond, nanoseconds % kSecond};
}

}  // namespace

int wait_watchfully(Caller caller, const Awaited& awaited, FunctionRef<int(const timespec*)> wait_until) {
  const Wait wait{awaited.lock != 0 ? Wait::Kind::kLock : Wait::Kind::kJoin, caller, awaited.lock, awaited.thread};
  in_runtime([&](Thread& thread) { start_wait(thread, wait); });
  for (bool is_known = false;; is_known = true) {
    const timespec limit = end_of_next_slice();
    if (const int error = wait_until(&limit); error != ETIMEDOUT) {
      in_runtime([is_known](Thread& thread) {
        end_wait(thread);
        if (is_known) note_wait_ended(thread);
      });
      return error;
    }
    in_runtime([&](Thread& thread) {
      note_still_waiting(thread, caller, awaited);
      renew_wait(thread, wait);
    });
  }
}

}  // namespace omnisan
