// What to tell someone who loads an instrumented library into a program that was not rebuilt.
#pragma once

#include <string_view>

namespace omnisan {

inline constexpr std::string_view kLoadAdvice =
    "a library that was built with omnisan is being loaded into a program that was not, and the runtime must be loaded "
    "first. Start the program with 'omnisan run -- PROGRAM ARGUMENTS', or put libomnisan.so in LD_PRELOAD.";

}  // namespace omnisan
