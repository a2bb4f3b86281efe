// The kernel's list of the mappings of this process.
#pragma once

#include "base/function_ref.h"
#include "base/text.h"

namespace omnisan {

struct ProcessMapping {
  Range range;
  int protection;
  std::string_view name;  // a file's path, a word such as "[heap]", or nothing; it lasts for the visit
  bool is_shared;
};

// In the order of their addresses. It visits nothing if /proc is not mounted. Safe in a signal handler.
void for_each_process_mapping(FunctionRef<void(const ProcessMapping&)> visit);

}  // namespace omnisan
