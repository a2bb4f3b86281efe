// What a thread remembers of its crossings into and out of foreign code, by which most of them need no work.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// See possible_order.h.
// clang-format off
enum PassageName : u8 {
  //                   A thread goes in when it                and comes out when it
  kAtomicCode,      // goes into code with atomics             comes out of such code, or acquires any atomic
  kAnyRelease,      // releases any atomic                     comes out of code with atomics
  kPlainCode,       // goes into code without atomics          acquires an exposed atomic
  kExposedRelease,  // releases an exposed atomic              comes out of code without atomics
  kPassageCount,
};
// clang-format on

struct Crossings {
  static constexpr u32 kExact = 4096;
  static constexpr u32 kThenOneIn = 1024;

  static constexpr bool is_exact(u32 number) { return number < kExact || number % kThenOneIn == 0; }

  bool next_is_exact(const Thread& thread) {
    adopt(thread);
    return is_exact(++count);
  }

  void adopt(const Thread& thread) {
    if (std::exchange(owner, thread.id) != thread.id) count = 0, moves_taken[0] = moves_taken[1] = 0;
  }

  ThreadId owner = 0;
  u32 count = 0;
  u64 moves_taken[2] = {};           // `passage_moves` when it last came out of code without and with atomics
  VectorClock given[kPassageCount];  // what is known to be in each passage
};

inline constinit PerThread<Crossings> crossings;

alignas(64) inline constinit std::atomic<Epoch> passage_times[kPassageCount];
inline constinit std::atomic<bool> has_run_atomic_code{false};

// Rises with the time of any passage, and is never zero.
OMNISAN_INLINE u64 passage_moves() {
  u64 sum = 1;
  for (const std::atomic<Epoch>& time : passage_times) sum += time.load();
  return sum;
}

// An atomic is exposed if it lies in the granule of a pointer that code without atomics was given, or in the next. A
// granule keeps its place in the table until another needs it.
inline constexpr usize kExposedGranule = 256;
inline constinit std::atomic<uptr> exposed_granules[4096];

OMNISAN_INLINE std::atomic<uptr>& place_of_granule(uptr granule) {
  return exposed_granules[granule % std::size(exposed_granules)];
}

OMNISAN_INLINE bool needs_exposing(uptr pointer) {
  const uptr granule = pointer / kExposedGranule;
  return pointer >= kPageSize && place_of_granule(granule).load(std::memory_order_relaxed) != granule;
}

// Whether `give_possible_order` would change nothing.
OMNISAN_INLINE bool has_nothing_to_give(const Thread& thread, const ForeignCode& code) {
  if (code.has_atomics && !has_run_atomic_code.load(std::memory_order_relaxed)) return false;
  if (!tracking_races()) return true;
  const Crossings* mine = crossings.find(thread);
  return mine != nullptr && mine->given[code.has_atomics ? kAtomicCode : kPlainCode].covers(thread.clock);
}

// Does all that `come_out_of` would, if that is only to count.
OMNISAN_INLINE bool try_come_out_unchanged(const Thread& thread, const ForeignCode& code) {
  if (!tracking_races()) return true;
  Crossings* mine = crossings.find(thread);
  if (mine == nullptr || mine->owner != thread.id || mine->moves_taken[code.has_atomics] != passage_moves())
    return false;
  if (!code.has_atomics) return true;
  if (Crossings::is_exact(mine->count + 1)) return false;
  ++mine->count;
  return true;
}

}  // namespace omnisan
