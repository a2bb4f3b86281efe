// What the runtime says when something that it needs has run out.
#pragma once

#include <string_view>

namespace omnisan {

// After the kernel has refused a mapping. If the process has as many as it may, this says so and what to do about it.
// Otherwise it is empty. It needs no memory.
std::string_view advice_on_mappings();

// `contents` completes "the table of ...".
void warn_of_full_table(const char* contents);

}  // namespace omnisan
