// Names memory as the program's source does.
#pragma once

#include "finding/finding.h"

namespace omnisan {

// Fills in `finding.names`, for its address and for its locks, and tells which function allocated each block.
void name_memory(Finding& finding);

}  // namespace omnisan
