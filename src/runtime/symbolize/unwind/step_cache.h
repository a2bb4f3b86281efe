// Remembers how to step out of each call site, so that walking a familiar stack reads no unwind table.
#pragma once

#include <atomic>

#include "symbolize/unwind/frame_rules.h"

namespace omnisan::unwind {

// The rules of an ordinary frame, for the stack pointer, the frame pointer and the return address alone.
struct Step {
  u32 frame_words : 18;               // the frame address is this far above the base register
  u32 saved_frame_pointer_words : 8;  // and that is saved this far below it, or unchanged if zero
  u32 is_based_on_frame_pointer : 1;
  u32 is_outermost : 1;

  // Empty if the rules say more than a step can.
  static std::optional<Step> from(const FrameRules& rules) {
    const Rule& frame = rules.frame_address;
    const Rule& return_address = rules.registers[kProgramCounter];
    const Rule& saved = rules.registers[kFramePointer];
    if (return_address.kind == Rule::kUndefined) return Step{.is_outermost = 1};
    const Step step{static_cast<u32>(frame.offset / 8), static_cast<u32>(-(saved.offset / 8)),
                    frame.source_register == kFramePointer};
    const bool is_exact = !rules.is_signal_frame && frame.kind == Rule::kIsRegisterPlusOffset &&
                          frame.offset == step.frame_words * 8 &&
                          (step.is_based_on_frame_pointer != 0 || frame.source_register == kStackPointer) &&
                          return_address.kind == Rule::kSavedAtOffset && return_address.offset == -8 &&
                          rules.registers[kStackPointer].kind == Rule::kUnchanged &&
                          saved.offset == step.saved_frame_pointer_words * -8 &&
                          saved.kind == (saved.offset == 0 ? Rule::kUnchanged : Rule::kSavedAtOffset);
    return is_exact ? std::optional(step) : std::nullopt;
  }
};

// Shared by all threads and signal handlers: a bucket is one word, which is written whole.
class StepCache {
 public:
  // `key` is a hash of the address and of its module. Its low bits choose the bucket and its high bits are the tag.
  std::optional<Step> find(u64 key) const {
    const u64 bucket = buckets_[key % kBuckets].load(std::memory_order_relaxed);
    if ((bucket ^ key) >> kStepBits != 0 || bucket == 0) return std::nullopt;
    return __builtin_bit_cast(Step, static_cast<u32>(bucket));
  }

  void add(u64 key, Step step) {
    constexpr u64 kStepMask = (u64{1} << kStepBits) - 1;
    buckets_[key % kBuckets].store((key & ~kStepMask) | (__builtin_bit_cast(u32, step) & kStepMask),
                                   std::memory_order_relaxed);
  }

 private:
  static constexpr usize kBuckets = 1 << 14;
  static constexpr unsigned kStepBits = 28;

  std::atomic<u64> buckets_[kBuckets] = {};
};

}  // namespace omnisan::unwind
