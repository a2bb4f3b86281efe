// Runs a command to its end, and waits a while for the processes that it leaves behind.
#pragma once

#include <string>
#include <vector>

namespace omnisan::findings {

struct Outcome {
  int status;  // as a shell gives it
  bool started = true;
  bool left_processes = false;
};

// Passes on the signals that ask for an end, and stays deaf to them afterwards, so that a run which is stopped still
// gets its report.
Outcome supervise(std::vector<std::string> command, double linger_seconds);

}  // namespace omnisan::findings
