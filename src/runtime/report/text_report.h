// A finding as text for people.
#pragma once

#include "base/text.h"
#include "report/finding.h"

namespace omnisan {

// From the ERROR line to the SUMMARY line.
void write_report(Writer& out, const Finding& finding);

// One line for a further place at which a reported bug showed.
void write_repeat_note(Writer& out, const Finding& finding);

}  // namespace omnisan
