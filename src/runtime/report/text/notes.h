// What is told in one line, and is no report.
#pragma once

#include "base/text.h"
#include "finding/finding.h"

namespace omnisan {

void write_unconfirmed_note(Writer& out, const Finding& race);

// At exit, for those that got no note of their own.
void write_unconfirmed_count(Writer& out, u64 count);

}  // namespace omnisan
