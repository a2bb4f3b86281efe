// Ending the process when the runtime itself cannot go on.
#pragma once

#include <string_view>

namespace omnisan {

// Prints "==PID==OmniSanitizer: MESSAGE" on standard error and exits with status 1.
[[noreturn]] void fatal(std::string_view message);

[[noreturn]] void assertion_failed(const char* condition, const char* file, int line);

#ifdef OMNISAN_CHECKED
inline constexpr bool kIsCheckedBuild = true;
#else
inline constexpr bool kIsCheckedBuild = false;
#endif

}  // namespace omnisan

// Stays on in release builds.
#define OMNISAN_ASSERT(condition) \
  (__builtin_expect(!!(condition), 1) ? void() : ::omnisan::assertion_failed(#condition, __FILE_NAME__, __LINE__))

// An invariant that only a checked build (the preset `checked`) tests. Every build compiles it.
#define OMNISAN_CHECK(condition) (::omnisan::kIsCheckedBuild ? OMNISAN_ASSERT(condition) : void())
