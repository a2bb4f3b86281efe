// The gaps around thread-local variables. Thread-safe.
//
// Only static thread-local storage has them, which lies at the same distance from every thread's pointer. That leaves
// out most libraries that dlopen loads.
#pragma once

#include "address/globals.h"

namespace omnisan {

// `distance` is how far the variable's storage lies below the thread pointer.
void add_thread_local(const GuardedGlobal& variable, usize distance);
void remove_thread_locals(Globals module);

// For the calling thread. The gaps must go before its stack does, which the C library unmaps unseen.
void guard_own_thread_locals();
void unguard_own_thread_locals();

// In the child of a fork.
void unguard_other_thread_locals();

// As global_near, and as that thread's copy of the variable.
std::optional<GuardedGlobal> thread_local_near(uptr address);

}  // namespace omnisan
