// Reads stored findings into a collection. Bad input throws std::runtime_error.
#pragma once

#include <filesystem>

#include "tools/cli/report/collection.h"

namespace omnisan::findings {

// A report, a file of records, or a folder that holds any of them.
void read_input(Collection& collection, const std::filesystem::path& path);

// The same for a folder, which may be empty. Returns false if it is.
bool read_folder(Collection& collection, const std::filesystem::path& folder);

// One record on each line. `name` is for messages.
void read_records(Collection& collection, std::string_view text, const std::string& name);

}  // namespace omnisan::findings
