// One thread's recent events, from which an earlier access gets back its stack and its locks.
#pragma once

#include <bit>
#include <optional>

#include "abi/hot_word.h"
#include "abi/platform/address_map.h"
#include "base/spin_lock.h"
#include "finding/finding.h"

namespace omnisan {

// The events lie in a ring of parts. Each part starts with a copy of the state, so replaying that part alone
// restores any of its accesses. The newest part is written in one fixed place, and then copied to the ring past the
// caches, from which the ring would otherwise push everything else.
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
    make_room(latest_depth());
    state_.owner = owner;
    put(Tag::kOwner, owner >> HotWord::kEpochShift);
  }

  // Makes `pc` the caller at `depth`, counted from the outermost. Callers stay when their functions return, so a loop
  // that makes the same calls again adds no events.
  OMNISAN_INLINE void set_caller(u32 depth, uptr pc) {
    if (depth >= state_.callers.size() || !has_room()) [[unlikely]]
      make_room_for_caller(depth);
    // Without a branch, which would often be mispredicted.
    u64* next = next_;
    next[0] = pc << kTagBits | static_cast<u64>(Tag::kCaller);
    next[1] = depth;
    publish(next + (std::exchange(state_.callers[depth], pc) != pc ? 2 : 0));
  }

  // Where an access is made: at `pc`, under the first `depth` callers.
  struct Place {
    uptr pc;
    u32 depth;
  };

  // A bit for a write and a bit for an atomic access.
  enum class Touch : u8 { kRead, kWrite, kAtomicRead, kAtomicWrite };

  static constexpr Touch touch_of(bool writes, bool atomic) {
    return static_cast<Touch>((writes ? 1 : 0) | (atomic ? 2 : 0));
  }

  // For one more event, at `depth`.
  OMNISAN_INLINE void make_room(u32 depth) {
    if (!has_room()) [[unlikely]]
      start_part(depth);
  }

  // An access of 1, 2, 4 or 8 bytes.
  OMNISAN_INLINE void add_small_access(Place place, uptr address, usize size, Touch touch) {
    publish(put_access(place, address, std::countr_zero(size) << 2 | static_cast<u64>(touch)));
  }

  OMNISAN_INLINE void add_access(Place place, Range range, Touch touch) {
    u64* next = put_access(place, range.begin, static_cast<u64>(Tag::kRange) | static_cast<u64>(touch));
    *next = range.size();
    publish(next + 1);
  }

  void add_lock(HeldLock lock);
  // False if the lock is not held.
  bool remove_lock(uptr address);
  const Vector<HeldLock>& held_locks() const { return state_.locks; }

  // Finds an access of `record`'s owner that reads or writes, as `writes` says, any of `bytes` in `word`.
  std::optional<Restored> restore(HotWord record, uptr word, ByteMask bytes, bool writes) const;

 private:
  // The low five bits of an event. Below kRange it is a small access:
  //   address:44 | low bits of the pc:15 | 0 | log of the size:2 | atomic:1 | writes:1
  enum class Tag : u8 {
    kRange = 16,    // and the next three: like a small access, but the next word is the size
    kContext = 20,  // depth:27 | high bits of the pc:32, for the accesses that follow
    kOwner,
    kCaller,  // the return address; the next word is its depth
    kLock,    // address:47 | shared:1; the next word is the stack
    kUnlock,  // address
  };
  static constexpr unsigned kTagBits = 5;
  static constexpr unsigned kPcBits = 15;
  static constexpr uptr kPcMask = (uptr{1} << kPcBits) - 1;
  static constexpr unsigned kDepthShift = 32 + kTagBits;

  struct State {
    u64 owner = 0;
    Vector<uptr> callers;  // outermost first
    Vector<HeldLock> locks;
  };

  struct Part {
    State start;
    usize first_depth = 0;  // of its callers, which are only the innermost
    usize size = 0;
  };

  class Replay;
  friend struct LoadStubLayout;

  bool has_room() const { return next_ < last_start_; }
  u32 latest_depth() const { return context_ >> kDepthShift; }

  OMNISAN_INLINE void publish(u64* next) { __atomic_store_n(&next_, next, __ATOMIC_RELEASE); }
  OMNISAN_INLINE void append(u64 event) {
    *next_ = event;
    publish(next_ + 1);
  }
  OMNISAN_INLINE void put(Tag tag, u64 value) { append(value << kTagBits | static_cast<u64>(tag)); }

  // Returns the end of the event, behind which there is room for another word.
  OMNISAN_INLINE u64* put_access(Place place, uptr address, u64 tag) {
    make_room(place.depth);
    const u64 context =
        (u64{place.depth} << kDepthShift) + (place.pc >> kPcBits << kTagBits) + static_cast<u64>(Tag::kContext);
    u64* next = next_;
    *next = context;
    next += std::exchange(context_, context) != context ? 1 : 0;
    *next = (address << kPcBits | (place.pc & kPcMask)) << kTagBits | tag;
    return next + 1;
  }

  OMNISAN_KEEPS_REGISTERS void make_room_for_caller(u32 depth);
  OMNISAN_KEEPS_REGISTERS void start_part(u32 depth);
  u64* newest_events() const { return events_; }
  u64* older_events(usize part) const { return events_ + (1 + part % part_count_) * kPartEvents; }
  usize mapped_size() const { return (1 + part_count_) * kPartEvents * sizeof(u64); }

  u64* next_ = nullptr;
  u64* last_start_ = nullptr;  // any event that starts before this fits in the part
  u64 context_ = 0;
  State state_;

  usize part_count_;
  u64* events_;
  mutable SpinLock<LockRank::kTraceParts> parts_lock_;  // keeps the writer within its part
  Vector<Part> parts_;
  usize parts_started_ = 0;
};

}  // namespace omnisan
