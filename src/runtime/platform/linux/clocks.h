// The kernel's clocks, in microseconds. The program may have replaced those of the C library.
#pragma once

#include <ctime>

#include "platform/linux/kernel.h"

namespace omnisan {

// Zero if there is no such clock.
inline u64 microseconds_on(clockid_t clock) {
  timespec time{};
  kernel::clock_gettime(clock, &time);
  return static_cast<u64>(time.tv_sec) * 1'000'000 + static_cast<u64>(time.tv_nsec) / 1000;
}

inline u64 microseconds_now() { return microseconds_on(CLOCK_MONOTONIC); }

// Differs between two calls if a thread of this process has run between them.
inline u64 processor_nanoseconds_of(int kernel_id) {
  constexpr unsigned kThreadsOwnTime = 6;
  timespec time{};
  kernel::clock_gettime(static_cast<clockid_t>(~static_cast<unsigned>(kernel_id) << 3 | kThreadsOwnTime), &time);
  return static_cast<u64>(time.tv_sec) * 1'000'000'000 + static_cast<u64>(time.tv_nsec);
}

}  // namespace omnisan
