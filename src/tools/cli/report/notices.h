// What the table, the page and SARIF say about the gaps in a report.
#pragma once

#include "tools/cli/report/stored_finding.h"

namespace omnisan::findings {

// An array of objects with a "level", which is "error" or "warning", and a "text". An error fails the run.
Json notices_of(const Json& report);

bool has_lost_anything(const Json& report);

// "1 finding", "2 findings".
std::string counted(size_t count, std::string_view noun);

}  // namespace omnisan::findings
