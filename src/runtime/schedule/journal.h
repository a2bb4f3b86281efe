// What the processes of one run tell `omnisan explore`. It lasts for that run, so it needs no version.
//
// Each line is the number of a Mark, a space and a hold. It is written at once, so a process that dies has lost
// nothing.
#pragma once

#include "abi/types.h"

namespace omnisan::schedule {

enum class Mark : u8 {
  // Suspects, the most promising first. In the hold, `from` is the arrival that was seen, and `limit` is the gap
  // between the two steps.
  kUnordered,  // nothing that the runtime sees orders the two
  kLockCycle,
  kUseAndFree,
  kWaitAndNotification,
  kNoCommonLock,
  kOthersLocal,  // a variable of another thread, whose function may return
  kCommonLock,
  kAtomics,

  // What became of a hold. Each is told once for it.
  kPutOff,    // its point was reached during another hold, or after the budget was spent
  kHeld,      // it has begun
  kYielded,   // it was ended early, for a hold that comes before it in the schedule
  kPassed,    // the other thread passed meanwhile
  kStuck,     // no other thread could go on
  kFollowed,  // the other thread passed afterwards
  kBlamed,    // a finding names it

  // The hold that would repeat how a thread of a finding last got a lock from another. Its limit is 1, the least
  // that a hold may have, since only `omnisan explore` knows how long a run takes.
  kHandedOver,

  // These have no hold.
  kHasThreads,
  kRested,  // for a while, accesses went unseen in order to save time
  kTooManySuspects,
  kBudgetSpent,
};

constexpr bool is_suspect(Mark mark) { return mark < Mark::kPutOff; }

}  // namespace omnisan::schedule
