// The race check of whole accesses, and its report.
#pragma once

#include "check/access.h"
#include "check/word_history.h"

namespace omnisan {

// Checks and records an access to addressable memory.
void check_race(Thread& thread, const Access& access);

// Checks and records an access that `record_quickly` has left at `progress`, and that has been traced.
std::optional<Conflict> record_with_cells(Progress progress, const WordAccess& part, const VectorClock& clock);

// Checks a free, as a write to the whole block, and records nothing.
void check_race_with_free(Thread& thread, const Access& access);

// What a write does while there is only one thread: the locks in these words end, and nothing else has history.
void forget_history(Range range);

// `word` must not be locked by this thread.
void report_race(Thread& thread, const Access& access, uptr word, const Conflict& conflict);

OMNISAN_INLINE WordAccess part_in_word(const Thread& thread, const Access& access, uptr word) {
  return {word,
          bytes_in_range(word, access.range),
          access.writes(),
          thread.owner | (access.atomic ? HotWord::kAtomicBit : 0),
          static_cast<u32>(access.caller.pc),
          thread.lane};
}

}  // namespace omnisan
