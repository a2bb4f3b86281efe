// `omnisan mem PID top`: the summary and the largest call sites, refreshed in the terminal.
#pragma once

#include "tools/cli/mem/text.h"

namespace omnisan::mem {

// Goes on until the process ends, the user presses q, or `refreshes` are done if that is not zero. Where the output
// is no terminal, one screen follows the other.
void run_top(int pid, View view, double interval_seconds, unsigned refreshes);

}  // namespace omnisan::mem
