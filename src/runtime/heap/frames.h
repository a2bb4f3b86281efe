// Frames for the local variables whose addresses are taken.
//
// These variables do not live on the machine stack. So the machine stack is always addressable and initialised,
// whichever way its frames end and whatever foreign code uses it next, and a frame can rest after its function has
// returned, which shows uses after return. A frame is unaddressable but for the variables that are in scope.
#pragma once

#include "abi/local_variables.h"
#include "base/function_ref.h"
#include "shadow/memory_state.h"
#include "thread/thread.h"

namespace omnisan {

struct FrameHeader {
  enum class State : u8 { kUnused, kLive, kLeft };

  // Whether the function that has this frame now is the one at `place` on the machine stack.
  bool is_live_for(uptr place) const { return state == State::kLive && !is_block && machine_frame == place; }

  union {
    FrameLayout* layout;
    LocalVariable* variable;  // of a block
  };
  union {
    uptr machine_frame;
    usize size;  // of a block's variable
  };
  // In a live frame its newest block, and in a live block the one before. Otherwise zero.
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

constexpr Range frame_around(uptr address) {
  const usize size = usize{1} << FrameSizes::log_at(address);
  return {round_down(address, size), round_down(address, size) + size};
}

// `frame` is a frame's first byte.
OMNISAN_INLINE FrameHeader& frame_header(uptr frame) {
  constexpr usize kRatio = (usize{1} << FrameSizes::kSmallestLog) / sizeof(FrameHeader);
  constexpr uptr kSkew = 0x2c80;
  return *pointer_to<FrameHeader>(kFrameHeaders.begin + kSkew - kStackFrames.begin / kRatio + frame / kRatio);
}

// One thread's free frames. A fiber may give a frame back on another thread than it took it on, so a pool hands on what
// it has beyond the frames that it has added itself.
//
// A frame that is given back rests in a queue while a few more of its size are. More rest would cost more cache.
class FramePool {
 public:
  // The next two do nothing, and return zero or false, where the queue is too short or too long.

  OMNISAN_INLINE uptr try_take(unsigned log) {
    Queue& queue = queues_[log];
    return static_cast<u8>(queue.end - queue.begin) > queue.resting ? queue.frames[queue.begin++ % kQueued] : 0;
  }

  OMNISAN_INLINE bool try_give_back(uptr frame, unsigned log) {
    Queue& queue = queues_[log];
    if (static_cast<u8>(queue.end - queue.begin) == kQueued) return false;
    queue.frames[queue.end++ % kQueued] = frame;
    return true;
  }

  FramePool();

  // Zero if there is none: see `add_frames`.
  uptr take(unsigned log);
  void give_back(uptr frame, unsigned log);

  // Enough that neither small frames nor their headers lie beside another thread's.
  static constexpr usize bytes_added_at_once(unsigned log) {
    return log <= 12 ? std::max(usize{8} << log, kPageSize) : usize{1} << log;
  }

  // False if the region is full.
  bool add_frames(unsigned log);

  // The bytes of all the frames that this pool has added.
  usize added_bytes() const { return added_bytes_; }

 private:
  static constexpr u8 kQueued = 16;

  struct Queue {
    u8 begin = 0;
    u8 end = 0;
    u8 resting = 0;
    uptr frames[kQueued] = {};
  };

  // By the log of the size. Where no frame is that large, the queue stays empty.
  Queue queues_[64];
  Vector<uptr> rested_[FrameSizes::kRegionLog];
  usize made_[FrameSizes::kRegionLog] = {};
  usize added_bytes_ = 0;
};

inline constinit PerThread<FramePool> frame_pools;

// Visits the frames and blocks of all running functions. Other threads should be paused.
void for_each_live_frame(FunctionRef<void(Range, const FrameHeader&)> visit);

}  // namespace omnisan
