// Remembers where each thread last took a lock that another had taken before it. Thread-safe.
//
// A finding often rests on that order, though no hold brought it about. A replay can then ask for it.
#pragma once

#include "explore/event.h"

namespace omnisan::explore {

// For a step that takes a lock, once nothing holds the thread back any more.
void note_taking(const Thread& thread, const Event& event);

// Tells the journal the last handover to each thread of the finding.
void tell_handovers(const Finding& finding);

}  // namespace omnisan::explore
