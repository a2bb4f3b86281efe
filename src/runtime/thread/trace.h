// One thread's recent events, from which an earlier access gets back its stack and its locks.
#pragma once

#include <bit>
#include <optional>

#include "abi/address_map.h"
#include "abi/hot_word.h"
#include "base/spin_lock.h"
#include "report/finding.h"

namespace omnisan {

// The events lie in a ring of parts. Each part starts with a copy of the state, so replaying that part alone
// restores any of its accesses.
//
// One thread writes. Any thread may call `restore`.
class Trace {
 public:
  static constexpr usize kPartEvents = 8192;

  struct Restored {
    Range range;
    Stack stack;
    Vector<HeldLock> locks;
  };

  // Keeps at least the last `events` events.
  explicit Trace(usize events);
  ~Trace();
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  // The slot and epoch of the accesses that follow.
  void set_owner(u64 owner) {
    reserve(1);
    state_.owner = owner;
    put(Tag::kOwner, owner >> HotWord::kEpochShift);
  }

  // Makes `pc` the caller at `depth`, counted from the outermost. If it was another, the deeper ones are gone.
  OMNISAN_INLINE void set_caller(usize depth, uptr pc) {
    if (depth < state_.callers.size() && state_.callers[depth] == pc) return;
    keep_callers(depth);
    reserve(1);
    state_.callers.push_back(pc);
    put(Tag::kEnter, pc);
  }

  OMNISAN_INLINE void keep_callers(usize depth) {
    if (depth >= state_.callers.size()) return;
    reserve(1);
    put(Tag::kExit, state_.callers.size() - depth);
    state_.callers.truncate(depth);
  }

  // A bit for a write and a bit for an atomic access.
  enum class Touch : u8 { kRead, kWrite, kAtomicRead, kAtomicWrite };

  static constexpr Touch touch_of(bool writes, bool atomic) {
    return static_cast<Touch>((writes ? 1 : 0) | (atomic ? 2 : 0));
  }

  // An access of 1, 2, 4 or 8 bytes.
  OMNISAN_INLINE void add_small_access(uptr pc, uptr address, usize size, Touch touch) {
    reserve(2);
    // Without a branch, which would often be mispredicted.
    u64* next = next_;
    *next = (pc >> kPcBits) << kTagBits | static_cast<u64>(Tag::kCodePage);
    next += (pc ^ std::exchange(code_page_, pc)) >> kPcBits != 0 ? 1 : 0;
    *next = address << 20 | (pc & kPcMask) << kTagBits | std::countr_zero(size) << 2 | static_cast<u64>(touch);
    __atomic_store_n(&next_, next + 1, __ATOMIC_RELEASE);
  }

  OMNISAN_INLINE void add_access(uptr pc, Range range, bool writes, bool atomic) {
    const Touch touch = touch_of(writes, atomic);
    const usize size = range.size();
    if (size - 1 < 8 && (size & (size - 1)) == 0) return add_small_access(pc, range.begin, size, touch);
    reserve(3);
    put(Tag::kRange, pc << 2 | static_cast<u64>(touch));
    append(range.begin);
    append(range.end);
  }

  void add_lock(HeldLock lock);
  // False if the lock is not held.
  bool remove_lock(uptr address);
  const Vector<HeldLock>& held_locks() const { return state_.locks; }

  // Finds an access of `record`'s owner that reads or writes, as `writes` says, any of `bytes` in `word`.
  std::optional<Restored> restore(HotWord record, uptr word, ByteMask bytes, bool writes) const;

 private:
  // The low five bits of an event. Below kCodePage it is a small access:
  //   address:44 | low bits of the pc:15 | 0 | log of the size:2 | atomic:1 | writes:1
  enum class Tag : u8 {
    kCodePage = 16,  // the high bits of the pc of the accesses that follow
    kOwner,
    kEnter,   // the return address
    kExit,    // how many frames
    kLock,    // address:47 | shared:1; the next word is the stack
    kUnlock,  // address
    kRange,   // pc:47 | atomic:1 | writes:1; the next words are the two ends
  };
  static constexpr unsigned kTagBits = 5;
  static constexpr unsigned kPcBits = 15;
  static constexpr uptr kPcMask = (uptr{1} << kPcBits) - 1;

  struct State {
    u64 owner = 0;
    Vector<uptr> callers;  // outermost first
    Vector<HeldLock> locks;
  };

  struct Part {
    State start;  // of the callers only the innermost
    usize size = 0;
  };

  class Replay;

  OMNISAN_INLINE void reserve(usize events) {
    if (static_cast<usize>(part_end_ - next_) < events) [[unlikely]]
      start_part();
  }
  OMNISAN_INLINE void append(u64 event) {
    *next_ = event;
    __atomic_store_n(&next_, next_ + 1, __ATOMIC_RELEASE);
  }
  OMNISAN_INLINE void put(Tag tag, u64 value) { append(value << kTagBits | static_cast<u64>(tag)); }
  OMNISAN_KEEPS_REGISTERS void start_part();
  u64* events_of(usize part) const { return events_ + part % part_count_ * kPartEvents; }

  u64* next_ = nullptr;
  u64* part_end_ = nullptr;
  uptr code_page_ = 0;
  State state_;

  usize part_count_;
  u64* events_;
  mutable SpinLock parts_lock_;  // keeps the writer within its part
  Vector<Part> parts_;
  usize parts_started_ = 0;
};

}  // namespace omnisan
