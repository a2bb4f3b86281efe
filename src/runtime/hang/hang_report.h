// A standstill as a finding: where each thread waits, and who last notified its condition.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// Checks the use of the condition variable, too.
void note_notification(Thread& thread, Caller caller, uptr condition);

// Ends the process. It returns only if the other threads cannot be held still now.
void report_hang(Thread& self);

}  // namespace omnisan
