// Writes this process's lines of the run's journal, if the schedule names one. Thread-safe.
#pragma once

#include "schedule/journal.h"
#include "schedule/schedule.h"

namespace omnisan::explore {

using schedule::Mark;

void start_journal(std::string_view path);

void tell(Mark mark, const schedule::Hold& hold);

// For a mark without a hold. Only the first call writes.
void tell_once(Mark mark);

}  // namespace omnisan::explore
