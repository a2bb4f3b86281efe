// Frames for the local variables whose addresses are taken.
//
// These variables do not live on the machine stack. So the machine stack is always addressable and initialised,
// whichever way its frames end and whatever foreign code uses it next, and a frame can rest after its function has
// returned, which shows uses after return. A frame is unaddressable but for the variables that are in scope.
#pragma once

#include "abi/descriptors.h"
#include "base/function_ref.h"
#include "shadow/memory_state.h"
#include "thread/thread.h"

namespace omnisan {

struct FrameHeader {
  enum class State : u8 { kUnused, kLive, kLeft };

  union {
    FrameLayout* layout;
    LocalVariable* variable;  // of a block
  };
  union {
    uptr machine_frame;
    usize size;  // of a block's variable
  };
  // In a live frame its newest block, and in a live block the one before.
  uptr next;
  ThreadId thread;
  State state;
  // A block is a frame for one variable-length array or alloca. It ends with the frame that it was added to.
  bool is_block;
  u8 offset_log;  // of a block's variable
};
static_assert(sizeof(FrameHeader) == 32);

// Each power of two has a region of its own.
struct FrameSizes {
  static constexpr unsigned kSmallestLog = 6;
  static constexpr unsigned kRegionLog = 34;
  static constexpr unsigned kCount = kRegionLog - kSmallestLog;

  static constexpr unsigned log_at(uptr address) {
    return ((address - kStackFrames.begin) >> kRegionLog) + kSmallestLog;
  }
  static constexpr uptr region_of(unsigned log) {
    return kStackFrames.begin + (uptr{log - kSmallestLog} << kRegionLog);
  }
};

OMNISAN_INLINE FrameHeader& frame_header(uptr address, unsigned log) {
  const uptr region = round_down(address, uptr{1} << FrameSizes::kRegionLog);
  return pointer_to<FrameHeader>(region - kStackFrames.begin + kFrameHeaders.begin)[(address - region) >> log];
}

OMNISAN_INLINE FrameHeader& frame_header(uptr address) { return frame_header(address, FrameSizes::log_at(address)); }
constexpr Range frame_around(uptr address) {
  const usize size = usize{1} << FrameSizes::log_at(address);
  return {round_down(address, size), round_down(address, size) + size};
}

// One thread's free frames. A frame may come back on another thread than it was taken on.
class FramePool {
 public:
  // Zero if there is none: see `add_frames`.
  OMNISAN_INLINE uptr take(unsigned log) {
    List& list = lists_[log - FrameSizes::kSmallestLog];
    return list.free.empty() ? 0 : list.free.pop_back();
  }

  // The frame rests while a few more of its size are given back. More rest would cost more cache.
  OMNISAN_INLINE void give_back(uptr frame, unsigned log) {
    List& list = lists_[log - FrameSizes::kSmallestLog];
    const unsigned turn = list.turn++ & (log <= 10 ? kResting - 1 : 1);
    const uptr rested = std::exchange(list.resting[turn], frame);
    if (rested != 0) list.free.push_back(rested);
  }

  // Enough that neither small frames nor their headers lie beside another thread's.
  static constexpr usize bytes_added_at_once(unsigned log) {
    return log <= 12 ? std::max(usize{8} << log, kPageSize) : usize{1} << log;
  }

  // False if the region is full.
  bool add_frames(unsigned log);

  // The bytes of all the frames that this pool has added.
  usize added_bytes() const { return added_bytes_; }

 private:
  static constexpr unsigned kResting = 8;

  struct List {
    Vector<uptr> free;
    unsigned turn = 0;
    uptr resting[kResting] = {};
  };

  List lists_[FrameSizes::kCount];
  usize added_bytes_ = 0;
};

inline constinit PerThread<FramePool> frame_pools;

// Visits the frames and blocks of all running functions. Other threads should be paused.
void for_each_live_frame(FunctionRef<void(Range, const FrameHeader&)> visit);

}  // namespace omnisan
