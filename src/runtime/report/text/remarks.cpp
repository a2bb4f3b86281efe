#include "report/text/remarks.h"

namespace omnisan {

const char* name_or_remark(const Evidence& piece) {
  switch (piece.remark) {
    case Remark::kNone: break;
    case Remark::kNoBacking: return "The page has nothing behind it, as past the end of a mapped file";
    case Remark::kNullPointer: return "The address is in the first page: a null pointer was followed";
    case Remark::kNoMemoryNear: return "The program has no memory near this address";
    case Remark::kNotMapped: return "Nothing is mapped at this address";
    case Remark::kNotPermitted: return "The page does not permit this access";
    case Remark::kUninitializedAddress:
      return "An impossible address was used, and a register holds the bytes of uninitialised memory";
    case Remark::kImpossibleAddress:
      return "An impossible address was used, or a vector was not aligned; the processor does not tell the address";
    case Remark::kIntegerDivision: return "An integer was divided by zero, or the quotient does not fit";
    case Remark::kFloatingPointTrap: return "A floating-point exception trapped";
    case Remark::kTrap:
      return "A trap was reached, such as __builtin_trap or the end of a function that returns no value";
    case Remark::kUnknownInstruction: return "The processor does not know this instruction";
    case Remark::kJumpToNoCode: return "The program jumped to an address that holds no code";
    case Remark::kWildPointer: return "A wild pointer was followed: the program has no memory near this address";
    case Remark::kInitialization: return "the initialisation of new memory";
    case Remark::kBornWrite:
      return "That write came after this allocation or declaration. exact_first_writes=1 in OMNISAN_OPTIONS shows its "
             "line.";
    case Remark::kHolderStayedInParent:
      return "That thread held the lock when the process forked, and does not exist in the child";
    case Remark::kHolderEnded: return "That thread has ended without unlocking it";
    case Remark::kWaitsForCondition: return "A condition variable is waited for";
    case Remark::kWaitsForSemaphore: return "A semaphore is waited for";
    case Remark::kWaitsAtBarrier: return "A barrier is waited at";
    case Remark::kWaitsForFutex: return "A futex is waited for";
    case Remark::kLastNotified: return "It was last notified here";
    case Remark::kNeverNotified: return "It has never been notified";
    case Remark::kAllThreadsWait: return "Every thread waits with no time limit, so none is left to end a wait";
    case Remark::kHeldBack: return "The schedule let other threads go first at this step";
    case Remark::kRelockedByHolder: return "A lock was taken again by its holder, which would wait for ever";
    case Remark::kUnlockedByStranger: return "A lock that another thread holds was unlocked";
    case Remark::kUnlockedWhileFree: return "A lock that is not held was unlocked";
    case Remark::kDestroyedWhileHeld: return "A lock was destroyed while it was held";
    case Remark::kRelockedByWriter: return "A read-write lock was taken again by its writer";
    case Remark::kLockedAfterDestruction: return "A mutex was locked after it had been destroyed";
    case Remark::kHeldWhereNoneMayBe: return "A lock is held where the program wants none to be";
    case Remark::kFoundAtFree: return "when the block was freed";
    case Remark::kFoundAtScopeEnd: return "when the variable's scope ended";
    case Remark::kFoundAtExit: return "at exit";
    case Remark::kFoundAtReuse: return "when its memory was about to be reused";
    case Remark::kAllocation: return "the block's allocation";
    case Remark::kAborted: return "The program aborted";
    case Remark::kDefinedTwice: return "Two modules define one global variable, and both use the first";
    case Remark::kDefinedWithTwoSizes:
      return "Two modules define one global variable with different sizes, and both use the first";
    case Remark::kConstructedTwice:
      return "Two modules define one global variable, so each constructs and destroys the first";
    case Remark::kNeverJoined: return "A thread has ended, but was neither joined nor detached. It was created here";
    case Remark::kJoinOfDetached: return "A detached thread was joined, which does not wait for it";
    case Remark::kJoinOfJoined: return "A thread was joined a second time";
    case Remark::kDetachOfJoined: return "A thread was detached after it had been joined";
    case Remark::kJoinedHere: return "It was joined here";
    case Remark::kDetachedHere: return "It was detached here";
    case Remark::kHeapCallInHandler:
      return "The allocator, which is not reentrant, was called by the handler of signal";
    case Remark::kHeapCallOutsideHandler: return "The signal could have interrupted this call of the allocator";
    case Remark::kErrnoChanged: return "errno was changed and not restored by the handler of signal";
    case Remark::kInterruptedHere: return "The signal interrupted this code";
    case Remark::kSizeTooBig: return "A block cannot be that large. The bytes asked for were";
    case Remark::kSizeOverflows: return "The number of elements times their size overflows";
    case Remark::kBadAlignment: return "An allocation asked for the invalid alignment";
    case Remark::kNoMemoryLeft: return "There is no memory left for the block. The bytes asked for were";
  }
  return piece.name;
}

}  // namespace omnisan
