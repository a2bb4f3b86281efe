// Ending the process when the runtime itself cannot go on.
#pragma once

#include <string_view>

namespace omnisan {

// Prints "==PID==OmniSanitizer: MESSAGE" on standard error and exits with status 1.
[[noreturn]] void fatal(std::string_view message);

[[noreturn]] void assertion_failed(const char* condition, const char* file, int line);

}  // namespace omnisan

// Stays on in release builds.
#define OMNISAN_ASSERT(condition) \
  (__builtin_expect(!!(condition), 1) ? void() : ::omnisan::assertion_failed(#condition, __FILE_NAME__, __LINE__))
