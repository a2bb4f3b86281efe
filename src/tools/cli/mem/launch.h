// `omnisan mem run`: becomes a program, with the tracker in it.
#pragma once

#include <string>
#include <vector>

#include "track/file_format.h"

namespace omnisan::mem {

// Throws std::runtime_error if the program cannot be started, or could not be tracked.
[[noreturn]] void launch(std::vector<std::string> command, track::Mode mode);

}  // namespace omnisan::mem
