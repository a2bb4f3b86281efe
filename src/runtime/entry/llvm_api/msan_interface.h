// The part of the state of <sanitizer/msan_interface.h> that contracts obey.
#pragma once

#include "abi/types.h"

namespace omnisan {

// While it is not zero, what this thread passes to prebuilt functions may be uninitialised.
inline constinit thread_local u32 library_value_checks_disabled = 0;

}  // namespace omnisan
