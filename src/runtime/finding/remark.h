// What a check can say about a piece of evidence. report/text/remarks.cpp has the words.
#pragma once

#include "abi/types.h"

namespace omnisan {

enum class Remark : u8 {
  kNone,
  kNoBacking,
  kNullPointer,
  kNoMemoryNear,
  kNotMapped,
  kNotPermitted,
  kUninitializedAddress,
  kImpossibleAddress,
  kIntegerDivision,
  kFloatingPointTrap,
  kTrap,
  kUnknownInstruction,
  kJumpToNoCode,
  kWildPointer,
  kInitialization,
  kBornWrite,
  kHolderStayedInParent,
  kHolderEnded,
  kRelockedByHolder,
  kUnlockedByStranger,
  kUnlockedWhileFree,
  kDestroyedWhileHeld,
  kRelockedByWriter,
  kLockedAfterDestruction,
  kHeldWhereNoneMayBe,
  kFoundAtFree,
  kFoundAtExit,
  kFoundAtReuse,
  kFoundAtScopeEnd,
  kAllocation,
  kAborted,
  kDefinedTwice,
  kDefinedWithTwoSizes,
  kConstructedTwice,
  kNeverJoined,
  kJoinOfDetached,
  kJoinOfJoined,
  kDetachOfJoined,
  kJoinedHere,
  kDetachedHere,
  kHeapCallInHandler,
  kHeapCallOutsideHandler,
  kErrnoChanged,
  kInterruptedHere,
  kSizeTooBig,
  kSizeOverflows,
  kBadAlignment,
  kNoMemoryLeft,
};

}  // namespace omnisan
