// Runs a command again and again, with its threads held back in other places, and gathers the findings of all runs.
#pragma once

#include "tools/cli/report/run.h"

namespace omnisan::exploration {

struct Settings {
  u64 runs = 20;
  double seconds = 0;          // zero is no limit
  bool has_usual_time = true;  // neither of those was given
  u64 seed = 1;
  u64 jobs = 1;
  bool is_blind = false;  // only random holds
  std::string schedules = "omnisan-schedules";
};

// Both return the status to exit with.
int explore(const findings::Run& run, const findings::Request& request, const Settings& settings);
int replay(const findings::Run& run, const findings::Request& request, const std::string& schedule_file);

}  // namespace omnisan::exploration
