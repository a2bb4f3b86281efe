// Takes findings from the checks, and sees to it that each bug is told once. Thread-safe.
#pragma once

#include "finding/finding.h"
#include "report/exit_status.h"

namespace omnisan {

// False if this kind has been asked about with this key before. A check asks before it gathers evidence, with
// whatever it has at hand, so that a bug in a loop stays cheap.
bool is_first_occurrence(Kind kind, u64 key);

// Prints the finding, unless it is suppressed or repeats an earlier one.
// Does not return if the option halt_on_error is set.
void report(const Finding& finding);

// Called inside the runtime, after each finding that has got a whole report.
inline constinit void (*after_report)(const Finding&) = nullptr;

// Whether report() would keep quiet about it.
bool is_suppressed(const Finding& finding);

// Called once before a finding ends the process, or decides its exit status.
void set_death_callback(void (*callback)());

// After the last check at exit.
void finish_reports();

// Lets other threads finish the reports that they have begun, before the process ends.
void settle_reports();

// The status to exit with. If it tells of no finding, one that comes later ends the process itself.
int close_reports(int own_status);

// Ends the process after a finding from which it cannot go on.
[[noreturn]] void exit_after_finding();

}  // namespace omnisan
