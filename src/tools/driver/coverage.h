// Hands -fsanitize-coverage on to the plugin, which runs LLVM's coverage pass before it instruments.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace omnisan::driver {

// The flags to add to a command line with these arguments.
std::vector<std::string> coverage_flags(std::span<const std::string> arguments);

}  // namespace omnisan::driver
