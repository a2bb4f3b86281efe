// The DWARF expressions of unwind tables, which describe signal frames, realigned stacks and linkage stubs.
#pragma once

#include "platform/x86_64/dwarf_registers.h"
#include "symbolize/support/reader.h"
#include "symbolize/unwind/stack_memory.h"

namespace omnisan::unwind {

// `initial` starts on the stack. The result is empty if the expression is malformed or needs what is not known.
std::optional<u64> evaluate(Reader expression, std::optional<u64> initial, const Registers& registers,
                            StackMemory& memory);

}  // namespace omnisan::unwind
