#include "explore/handovers.h"

#include "explore/journal.h"
#include "explore/places.h"

namespace omnisan::explore {
namespace {

struct Taking {
  uptr lock = 0;
  ThreadId thread = kNoThread;
  Arrival arrival;
};

struct Handover {
  ThreadId to = kNoThread;
  Arrival earlier;
  Arrival later;
};

// In both tables an entry may push out another, which only costs a replay one of its candidates.
constinit SpinLock<LockRank::kExploration> handovers_lock;
OMNISAN_GLOBAL Taking takings[4096] OMNISAN_GUARDED_BY(handovers_lock);     // the last of each lock
OMNISAN_GLOBAL Handover handovers[256] OMNISAN_GUARDED_BY(handovers_lock);  // the last to each thread

Handover last_handover_to(ThreadId thread) {
  const Locked locked(handovers_lock);
  return handovers[thread % std::size(handovers)];
}

}  // namespace

void note_taking(const Thread& thread, const Event& event) {
  const Taking taking{event.range.begin, thread.id, event.arrival};
  const Locked locked(handovers_lock);
  const Taking last = std::exchange(takings[hash_mix(taking.lock) % std::size(takings)], taking);
  if (last.lock == taking.lock && last.thread != thread.id)
    handovers[thread.id % std::size(handovers)] = {thread.id, last.arrival, event.arrival};
}

void tell_handovers(const Finding& finding) {
  for (const Evidence& evidence : finding.evidence) {
    if (evidence.thread == kNoThread) continue;
    const auto [to, earlier, later] = last_handover_to(evidence.thread);
    if (to != evidence.thread) continue;
    tell(Mark::kHandedOver, {.at = point_of(later), .until = point_of(earlier), .from = later.number, .limit = 1});
  }
}

}  // namespace omnisan::explore
