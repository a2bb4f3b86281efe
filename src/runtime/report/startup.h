// Gathers the options and suppressions from the program's hooks and the environment.
#pragma once

#include "base/function_ref.h"
#include "options/options.h"

namespace omnisan {

// What this layer has learnt at start, beside the options.
struct Surroundings {
  const char* run_folder = nullptr;  // of `omnisan run`
  const char* findings_dir = nullptr;
  std::string_view shell_folder;  // $PWD, from which the user can follow a relative path
  bool is_hosted = false;         // the runtime was preloaded into a program that was not built with it
  bool terminal_takes_color = false;
};

inline constinit Surroundings surroundings;

// Needs nothing of the C library. `variable` looks a name up in the environment, and gives null if it is not set.
void start_reports(FunctionRef<const char*(std::string_view)> variable);

}  // namespace omnisan
