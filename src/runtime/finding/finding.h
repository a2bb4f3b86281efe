// A finding as data. The checks fill it in; only `report` knows how it is written out.
#pragma once

#include "base/containers/vector.h"
#include "base/thread_id.h"
#include "depot/depots.h"
#include "finding/remark.h"

namespace omnisan {

// KIND(constant, name)
#define OMNISAN_KINDS(KIND)                                 \
  KIND(kDataRace, "data-race")                              \
  KIND(kUninitialized, "use-of-uninitialized-value")        \
  KIND(kHeapOverflow, "heap-buffer-overflow")               \
  KIND(kUseAfterFree, "heap-use-after-free")                \
  KIND(kDoubleFree, "double-free")                          \
  KIND(kBadFree, "bad-free")                                \
  KIND(kAllocDeallocMismatch, "alloc-dealloc-mismatch")     \
  KIND(kNewDeleteMismatch, "new-delete-type-mismatch")      \
  KIND(kOverlappingCopy, "memcpy-param-overlap")            \
  KIND(kStackBufferOverflow, "stack-buffer-overflow")       \
  KIND(kUseAfterScope, "stack-use-after-scope")             \
  KIND(kUseAfterReturn, "stack-use-after-return")           \
  KIND(kGlobalOverflow, "global-buffer-overflow")           \
  KIND(kInitializationOrder, "initialization-order-fiasco") \
  KIND(kUseAfterPoison, "use-after-poison")                 \
  KIND(kStackOverflow, "stack-overflow")                    \
  KIND(kContainerOverflow, "container-overflow")            \
  KIND(kOdrViolation, "odr-violation")                      \
  KIND(kAllocationTooBig, "allocation-size-too-big")        \
  KIND(kCallocOverflow, "calloc-overflow")                  \
  KIND(kInvalidAlignment, "invalid-allocation-alignment")   \
  KIND(kOutOfMemory, "out-of-memory")                       \
  KIND(kThreadLeak, "thread-leak")                          \
  KIND(kThreadMisuse, "thread-misuse")                      \
  KIND(kSignalUnsafeCall, "signal-unsafe-call")             \
  KIND(kSignalSpoilsErrno, "signal-spoils-errno")           \
  KIND(kLockOrderInversion, "lock-order-inversion")         \
  KIND(kMutexMisuse, "mutex-misuse")                        \
  KIND(kDeadlock, "deadlock")                               \
  KIND(kLeak, "memory-leak")                                \
  KIND(kUndefinedBehavior, "undefined-behavior")            \
  KIND(kAbort, "ABRT")                                      \
  KIND(kSegv, "SEGV")                                       \
  KIND(kBus, "BUS")                                         \
  KIND(kFpe, "FPE")                                         \
  KIND(kIll, "ILL")

enum class Kind : u8 {
#define KIND(constant, name) constant,
  OMNISAN_KINDS(KIND)
#undef KIND
};

constexpr std::string_view name_of(Kind kind) {
  constexpr std::string_view kNames[] = {
#define KIND(constant, name) name,
      OMNISAN_KINDS(KIND)
#undef KIND
  };
  return kNames[static_cast<usize>(kind)];
}

// Return addresses, innermost first.
using Stack = Vector<uptr>;
inline constexpr usize kMostFrames = 256;

// Far out, a recursion's repeats are left out, so that the calls which led into it still fit.
inline Stack frames_of(StackId id) {
  constexpr usize kFramesKeptWhole = kMostFrames - 32;
  constexpr usize kDeepest = 16384;
  Stack stack;
  for (usize depth = 0; id != 0 && depth < kDeepest && stack.size() < kMostFrames; ++depth) {
    const uptr pc = stack_depot.top_of(id);
    id = stack_depot.caller_of(id);
    const auto inward = std::span(stack);
    if (depth < kFramesKeptWhole || std::find(inward.rbegin(), inward.rend(), pc) == inward.rend()) stack.push_back(pc);
  }
  return stack;
}

struct HeldLock {
  uptr address;
  StackId taken_at;
  bool shared;
};

// What a piece of evidence tells, and the fields that it uses beside `thread` and `stack`.
enum class Role : u8 {
  kAccess,          // range, writes, atomic, locks; name: the library function that made it, if any
  kEarlierAccess,   // the same; incomplete: it has left the trace, and the stack is one frame
  kUse,             // of an uninitialised value; name and range: the library function that read it, if any
  kRelease,         // name: the function; range: the address, and the size that a sized delete gave
  kForeignWrite,    // range: the bytes that were found changed; remark: when they were found
  kOverlap,         // range: the other side of a copy
  kStore,           // that carried an uninitialised value; without a stack, stores that are left out
  kHeapOrigin,      // the allocation that an uninitialised value came from
  kVariableOrigin,  // name, function, file, line
  kMarkedOrigin,    // where the program declared the memory uninitialised
  kUnknownOrigin,
  kHeapBlock,       // range; name: the allocating function; alignment, if one was asked for
  kFreed,           // of the block before it
  kEarlierOwner,    // range: a block that lay at this address before; its allocation
  kLocalVariable,   // range, name, function, file, line
  kGlobalVariable,  // range, name, file, line; function: the module
  kThreadStack,     // the address is in the thread's stack or thread-local storage
  kStackExhausted,  // range: the thread's stack
  kLockTaken,       // range: the lock
  kThreadCreated,   // name; other_thread: its creator
  kLockOrdered,     // range.begin: the lock that was taken while the one of the kLockTaken before it was held
  kLockAwaited,     // range.begin: the lock, or zero for a join; other_thread: its holder, or the thread to join
  kDescriptor,      // number: the file descriptor; the stack is where it was opened
  kLeaked,          // number: how many blocks; range.size(): their bytes; indirect; the stack is their allocation
  kMoreLeaked,      // number, range.size(): the further indirect leaks that are not listed
  kRemark,  // remark: what happened there, which number completes; or name, file and line: a failed check for undefined
            // behaviour
};

struct Evidence {
  Role role;
  ThreadId thread = kNoThread;
  Stack stack;
  Range range;
  Remark remark = Remark::kNone;
  const char* name = nullptr;
  const char* function = nullptr;
  const char* file = nullptr;
  u32 line = 0;
  usize alignment = 0;
  ThreadId other_thread = kNoThread;
  u64 number = 0;
  bool indirect = false;
  bool writes = false;
  bool atomic = false;
  bool incomplete = false;
  Vector<HeldLock> locks;
};

// What the program's source calls the memory at an address.
struct MemoryName {
  enum class Extent : u8 { kVariable, kPartOfVariable, kPartOfBlock };

  uptr address;
  uptr object;       // the start of the variable or block
  const char* text;  // "ledger", "rows[3].name", "Order::cents"
  u64 offset;        // of the address within what is named
  Extent extent = Extent::kVariable;
};

struct Finding {
  Kind kind;
  uptr address = 0;
  // Names the block, variable or origin at fault. Findings of one kind with the same subject are the same bug seen
  // from another line. Zero if there is none.
  u64 subject = 0;
  // Of a race: the file name of a prebuilt library that could have ordered the two accesses. Null if none could.
  const char* unconfirmed_by = nullptr;
  // The first piece is where it happened.
  Vector<Evidence> evidence;
  Vector<MemoryName> names;

  Evidence& add(Evidence piece) { return evidence.push_back(std::move(piece)); }

  const MemoryName* name_at(uptr wanted) const {
    const MemoryName* found = std::ranges::find(names, wanted, &MemoryName::address);
    return found != names.end() ? found : nullptr;
  }
};

}  // namespace omnisan
