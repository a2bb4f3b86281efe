// The words for the remarks of the checks.
#pragma once

#include "finding/finding.h"

namespace omnisan {

// The piece's remark or, if it has none, its name. Null if it has neither.
const char* name_or_remark(const Evidence& piece);

}  // namespace omnisan
