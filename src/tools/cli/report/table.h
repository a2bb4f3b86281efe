// What `omnisan run` and `omnisan report` print at their end.
#pragma once

#include <cstdio>

#include "tools/cli/report/collection.h"

namespace omnisan::findings {

// The report's notices, a row for each new finding, and the counts.
void print_table(std::FILE* out, const Json& report, bool has_baseline);

// Where the baseline may be covering a new bug.
void print_doubts(std::FILE* out, const Collection& present, const Collection& baseline);

}  // namespace omnisan::findings
