// Where the runtime's text goes: the destination that the option log_path names.
#pragma once

#include <string_view>

namespace omnisan {

// Fixes a relative log_path against the present working directory.
void start_log();

// Text that cannot be written to the log file goes to standard error.
void write_log(std::string_view text);

// Logs each line of `message` behind "==PID==WARNING: OmniSanitizer: ".
void warn(std::string_view message);

}  // namespace omnisan
