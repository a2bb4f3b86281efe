// A report as SARIF 2.1.0, for code scanning services and editors.
#pragma once

#include <filesystem>

#include "tools/cli/report/stored_finding.h"

namespace omnisan::findings {

// Files under `source_root` are named relative to it.
Json to_sarif(const Json& report, const std::filesystem::path& source_root, bool has_baseline);

}  // namespace omnisan::findings
