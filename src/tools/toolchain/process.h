// Finds other programs and runs them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace omnisan {

struct ProcessResult {
  int status;          // as a shell gives it: 128 + N after the signal N
  std::string output;  // standard output and standard error, together
};

// Runs `command`, whose first word is a path, with no input, and waits. Throws std::system_error if it cannot start.
ProcessResult run_and_capture(const std::vector<std::string>& command);

// Becomes `command`, whose first word is a path. Returns only if that fails, with the errno.
int replace_process(const std::vector<std::string>& command);

// Every program that a shell could mean by `name`, in the order of PATH.
std::vector<std::filesystem::path> find_programs(const std::string& name);

}  // namespace omnisan
