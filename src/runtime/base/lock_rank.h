// The order of the runtime's locks. A thread waits for a lock only while all that it holds come earlier in this list,
// so no two threads can wait for each other. A checked build asserts it.
//
// A try_lock never waits, and may be made in any order. The lock bit of a hot word (race/word_history.h) has no rank:
// its holder takes nothing before kRegistry.
#pragma once

#include "base/fatal.h"
#include "platform/compiler.h"

namespace omnisan {

enum class LockRank : u8 {
  kPause,

  // The memory tracker.
  kTrackerOpening,
  kTally,  // a fork takes all of them, in the order of their indices
  kTimeline,
  kCodeMap,
  kCatalog,
  kBlockShard,
  kRegions,

  // Locks under which a check may ask about threads, or report.
  kWaiters,
  kFibers,
  kDispositions,
  kDescriptors,
  kBarriers,
  kSharedClock,
  kLockGraph,
  kHeapStock,
  kQuarantine,

  kVariables,
  kRegistry,
  kPrinting,

  // Each guards one table, and only allocates while it is held.
  kLookout,
  kExploration,
  kJudge,
  kArrivals,
  kReportedKeys,
  kLargeBlocks,
  kGlobals,
  kInstrumentedCode,
  kBenignRaces,
  kLimits,
  kSpareFrames,
  kBlame,
  kRoots,
  kCoverage,
  kStopping,
  kTraceParts,
  kNodePool,

  kAllocatorPool,
};

// The ranks that the present thread holds. Only a checked build keeps them.
class HeldRanks {
 public:
  static OMNISAN_INLINE void check_may_wait_for([[maybe_unused]] LockRank rank) {
    OMNISAN_CHECK(bits_ < bit_of(rank) || (rank == LockRank::kTally && bits_ < 2 * bit_of(rank)));
  }
  static OMNISAN_INLINE void add(LockRank rank) {
    if constexpr (kIsCheckedBuild) bits_ |= bit_of(rank);
  }
  static OMNISAN_INLINE void remove(LockRank rank) {
    if constexpr (kIsCheckedBuild) bits_ &= ~bit_of(rank);
  }

 private:
  static constexpr u64 bit_of(LockRank rank) { return u64{1} << static_cast<u8>(rank); }

  static inline constinit thread_local u64 bits_ = 0;
};

}  // namespace omnisan
