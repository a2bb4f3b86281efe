// What the models of libraries' locks are made of. Call these outside the runtime. `flags` are LockFlags.
#pragma once

#include "entry/binding/models.h"
#include "locks/deadlock.h"
#include "locks/locks.h"

namespace omnisan {

void note_taken(Caller caller, uptr lock, u32 flags);

// Returns the flags with which the lock would be taken back, if the thread held it.
std::optional<u32> note_giving_up(Caller caller, uptr lock, u32 flags = 0);

// Takes the lock by `take`, which waits for as long as it must, or by `try_take`, which does not. A deadlock is
// reported in between.
void take_watchfully(Caller caller, const Awaited& awaited, FunctionRef<bool()> try_take, FunctionRef<void()> take);

// Each makes the call, and returns its result.
uptr try_to_lock(const ModelledCall& call, uptr lock, u32 flags);
uptr unlock(const ModelledCall& call, uptr lock);
uptr release_before(const ModelledCall& call, uptr name);
uptr acquire_after(const ModelledCall& call, uptr name);
uptr acquire_if_true(const ModelledCall& call, uptr name);

// A name for an object that another thread may free before this one has acquired there.
inline uptr outlasting_name(uptr object) { return object | uptr{1} << 62; }

}  // namespace omnisan
