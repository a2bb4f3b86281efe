// The text of the program's source files, where this machine has them.
#pragma once

#include "base/function_ref.h"
#include "base/text.h"
#include "symbolize/symbolize.h"

namespace omnisan {

// Visits the frame's line and `context` lines on each side, without their line ends and cut to a readable length.
void for_each_source_line(const SourceFrame& frame, u32 context, FunctionRef<void(u32 number, std::string_view)> visit);

}  // namespace omnisan
