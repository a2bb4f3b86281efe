// A stack as text for people.
#pragma once

#include "symbolize/symbolize.h"

namespace omnisan {

// Each run of the system's frames takes one line, and those that only start the program or the thread take none.
void write_stack(Writer& out, std::span<const uptr> stack);

// "(MODULE+0xOFFSET)", for a frame without a line.
void write_module_offset(Writer& out, const SourceFrame& frame);

}  // namespace omnisan
