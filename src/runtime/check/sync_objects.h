// The clocks of the locks and atomics in the program's memory.
//
// An object hangs on the cold cell of its word and is guarded by that word's lock. So it ends with its memory, or
// when a plain write overwrites it, and a new lock at the same address starts with no past.
#pragma once

#include "check/word_history.h"
#include "report/finding.h"

namespace omnisan {

struct SyncObject {
  VectorClock clock;
  VectorClock shared_clock;  // what the readers of a read-write lock have released
  ThreadId last_releaser;    // of an atomic
  u32 next;                  // in the same word
  u8 offset;                 // in the word
};

void start_sync_objects();

// Whether any was ever made.
bool has_sync_objects();

// Null if there is none at `address`, which lies in `word`.
SyncObject* find_sync_object(LockedWord& word, uptr address);

SyncObject& sync_object(LockedWord& word, uptr address);

// Ends the objects that start in `bytes`.
void end_sync_objects(ColdCell& cell, ByteMask bytes);

}  // namespace omnisan
