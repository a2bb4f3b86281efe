// The suppressions of this process. They are added at start, and then only read and counted.
#pragma once

#include "report/fingerprint.h"
#include "report/suppression_list.h"

namespace omnisan {

void add_suppressions(std::string_view text, std::string_view source, Writer& problems);

// A relative path that leads nowhere is tried beside the program too, as LLVM's sanitizers do.
void add_suppression_file(const char* path, Writer& problems);

// The first entry that matches, or null. Thread-safe.
Suppression* find_suppression(const Finding& finding);

// Lists each entry with the number of findings that it has matched.
void describe_suppressions(Writer& out);

}  // namespace omnisan
