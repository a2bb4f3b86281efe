// The instructions with which an unwind table builds up the rules for each address of a function.
#pragma once

#include "symbolize/unwind/frame_rules.h"

namespace omnisan::unwind {

// What the descriptions of many functions share: a "common information entry".
struct CommonPart {
  u64 code_factor = 1;
  u64 data_factor = 1;
  u8 pointer_encoding = 0;
  bool has_augmentation = false;
  bool is_signal_frame = false;
  Reader instructions;
};

// An encoding's low bits are the number's format, and its high bits what it is relative to.
inline constexpr u8 kPointerFormatMask = 0x0f;
u64 read_pointer(Reader& reader, u8 encoding);

struct ProgramAddresses {
  uptr function;
  uptr pc;      // the rules are wanted for this instruction
  uptr module;  // expressions are noted by their distance from here
};

bool run_rule_program(const CommonPart& common, Reader instructions, ProgramAddresses addresses, FrameRules& rules);

}  // namespace omnisan::unwind
