// A finding as text for people.
#pragma once

#include "base/text.h"
#include "finding/finding.h"

namespace omnisan {

// From the ERROR line up to the SUMMARY line, which write_summary gives without its line end.
void write_report(Writer& out, const Finding& finding);
void write_summary(Writer& out, const Finding& finding);

// The sentence that introduces a piece of evidence.
void write_heading(Writer& out, const Finding& finding, const Evidence& piece);

// " FILE:LINE in FUNCTION", as in the summary, but with a short path.
void write_short_place(Writer& out, const Finding& finding);

}  // namespace omnisan
