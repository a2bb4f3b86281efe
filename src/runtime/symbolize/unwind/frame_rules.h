// A module's unwind table (.eh_frame): how to get from the registers at an instruction to those of its caller.
#pragma once

#include "platform/x86_64/dwarf_registers.h"
#include "symbolize/support/reader.h"
#include "symbolize/unwind/stack_memory.h"

namespace omnisan::unwind {

// The frame address is the caller's stack pointer at the call.
struct Rule {
  enum Kind : u8 {
    kUnchanged,
    kUndefined,
    kSavedAtOffset,  // from the frame address
    kIsOffset,
    kIsRegisterPlusOffset,
    kSavedAtExpression,  // whose place in the module is the offset
    kIsExpression,
  };

  Kind kind = kUnchanged;
  u8 source_register = 0;
  i32 offset = 0;
};

struct FrameRules {
  Rule frame_address;
  Rule registers[kRegisterCount];
  bool is_signal_frame = false;
};

class UnwindTable {
 public:
  // `module` is a module's memory, and `index` the address of .eh_frame_hdr in it.
  UnwindTable(Range module, uptr index) : module_(Bytes(pointer_to(module.begin), module.size())), index_(index) {}

  // False if the table does not cover `pc`, or cannot be read.
  bool find(uptr pc, FrameRules& rules) const;

  // The function that holds `pc`, or else the first after it. Empty if there is none.
  Range function_from(uptr pc) const;

  // Turns `registers` into the caller's. False, with nothing changed, if the frame address cannot be found.
  bool apply(const FrameRules& rules, Registers& registers, StackMemory& memory) const;

 private:
  Reader at(uptr address) const { return module_.at(address - module_.address()); }
  // The descriptions of the last function that starts at `pc` or before it, and of the next. Zero if there is none.
  struct Neighbours {
    uptr before = 0;
    uptr after = 0;
  };
  Neighbours find_descriptions(uptr pc) const;

  struct Description;
  bool read_description(uptr address, Description& description) const;

  Reader module_;
  uptr index_;
};

}  // namespace omnisan::unwind
