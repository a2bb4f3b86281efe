// Runs a command so that every checked process under it records its findings in one folder.
#pragma once

#include <string>
#include <vector>

#include "tools/cli/report/publish.h"

namespace omnisan::findings {

struct Run {
  std::vector<std::string> command;
  std::vector<std::string> suppressions;
  std::vector<std::string> hosts;  // patterns for the names of plain programs that load instrumented modules
  bool finds_host = true;          // the command is one too if it is an interpreter, or a script of one
  double linger_seconds = 5;
};

// Returns the status for `omnisan run` to exit with.
int run_and_publish(const Run& run, const Request& request);

}  // namespace omnisan::findings
