// The places and the bit layouts that the load stub's assembly relies on.
#pragma once

#include <cstddef>

#include "platform/x86_64/load_stub.h"
#include "race/constant_pages.h"
#include "race/lanes.h"
#include "thread/thread.h"

namespace omnisan {

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winvalid-offsetof"  // Thread has private fields, but no virtual ones
struct LoadStubLayout {
  static constexpr usize kBusy = offsetof(Thread, busy);
  static constexpr usize kPaused = offsetof(Thread, detours);
  static constexpr usize kSignalWaiting = offsetof(Thread, signal_waiting);
  static constexpr usize kConstantReads = offsetof(Thread, constant_reads);
  static constexpr usize kOwner = offsetof(Thread, owner);
  static constexpr usize kLaneBit = offsetof(Thread, lane_bit);
  static constexpr usize kLaneColumn = offsetof(Thread, lane_column);
  static constexpr usize kNextEvent = offsetof(Thread, trace) + offsetof(Trace, next_);
  static constexpr usize kLastStart = offsetof(Thread, trace) + offsetof(Trace, last_start_);
  static constexpr usize kContext = offsetof(Thread, trace) + offsetof(Trace, context_);
  static constexpr u64 kContextTag = static_cast<u64>(Trace::Tag::kContext);
  static_assert(Trace::kTagBits == 5 && Trace::kPcBits == 15 && Trace::kDepthShift == 37);
  static_assert(HotWord::kEpochShift == 25 && HotWord::kSlotShift == 50 && sizeof(LaneTable::Page) == 1 << 13);
  static_assert(sizeof(Activation) == 32 && offsetof(Activation, site) == 0 && offsetof(Activation, depth) == 20);
  static_assert(kSiteTraced == u64{1} << 63 && offsetof(ThreadBlock, current_word) == 0);
};
#pragma clang diagnostic pop

}  // namespace omnisan
