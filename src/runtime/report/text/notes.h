// What is told in one line, and is no report.
#pragma once

#include "base/text.h"
#include "finding/finding.h"

namespace omnisan {

// For a further place at which a reported bug showed.
void write_further_place_note(Writer& out, const Finding& finding);
void write_end_of_notes(Writer& out, const Finding& finding);

void write_unconfirmed_note(Writer& out, const Finding& race);

// At exit, for those that got no note of their own.
void write_unconfirmed_count(Writer& out, u64 count);

}  // namespace omnisan
