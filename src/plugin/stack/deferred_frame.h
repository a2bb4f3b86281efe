// Many functions need their frame only on rare paths, such as those that build an error message.
#pragma once

#include "plugin/support/llvm.h"

namespace omnisan {

// `frame` is the pointer that the entry block makes from __omnisan_enter_frame. Unless every call of the function is
// likely to need it, the frame is entered only on the paths that use it, and left only if it was entered.
void defer_frame(Instruction& frame);

}  // namespace omnisan
