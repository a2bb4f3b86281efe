// What the models of libraries' locks are made of. Call these outside the runtime. `flags` are LockFlags.
#pragma once

#include "entry/binding/models.h"
#include "locks/locks.h"

namespace omnisan {

void note_taken(Caller caller, uptr lock, u32 flags);

// Returns the flags with which the lock would be taken back, if the thread held it.
std::optional<u32> note_giving_up(Caller caller, uptr lock, u32 flags = 0);

// A library's functions that take a lock if it is free. They get the lock and a zero. Either may be null.
struct LockTries {
  ModelFunction* exclusive;
  ModelFunction* shared;
};

// Each makes the call, and returns its result. `ignored` is what does not count while the library runs.
uptr forward_ignoring(const ModelledCall& call, Ignores ignored);
// For a call that waits for as long as it must. A deadlock is reported before.
uptr take_lock(const ModelledCall& call, uptr lock, u32 flags, LockTries tries, Ignores ignored);
uptr try_to_lock(const ModelledCall& call, uptr lock, u32 flags, Ignores ignored = {});
uptr unlock(const ModelledCall& call, uptr lock, Ignores ignored = {});
uptr release_before(const ModelledCall& call, uptr name);
uptr acquire_after(const ModelledCall& call, uptr name);
uptr acquire_if_true(const ModelledCall& call, uptr name);

// A name for an object that another thread may free before this one has acquired there.
inline uptr outlasting_name(uptr object) { return object | uptr{1} << 62; }

}  // namespace omnisan
