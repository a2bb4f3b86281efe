// The memory tracker in an instrumented program: the option `track`, or `omnisan mem run`.
#pragma once

#include "base/function_ref.h"
#include "explore/explore.h"
#include "lifetime/allocation.h"

namespace omnisan {

inline constinit bool is_tracking_memory = false;

// Before the runtime's own fork handlers are registered.
void start_tracking();

// True for the runtime's own functions, and for those of the tracker's preload, which lead straight to them.
bool leads_to_runtime(uptr function);

namespace tracking {

// For the functions at the end of this file.
uptr allocate(Thread& thread, Caller caller, const Request& request);
void release(Thread& thread, Caller caller, uptr address, const Release& how);
uptr reallocate(Thread& thread, Caller caller, uptr address, usize size);

// These do nothing when tracking is off, except that `remap` makes the call.
void mapped(Range pages, int protection);
void protected_as(Range pages, int protection);
void unmapped(Range pages);
void* remap(Range old, usize size, int flags, FunctionRef<void*()> mremap);
void stack_started(Range stack);
void stack_ended();
void exiting();

}  // namespace tracking

OMNISAN_INLINE uptr allocate_tracked(Thread& thread, Caller caller, const Request& request) {
  if (is_tracking_memory) [[unlikely]]
    return tracking::allocate(thread, caller, request);
  return allocate(thread, caller, request);
}

OMNISAN_INLINE void release_tracked(Thread& thread, Caller caller, uptr address, const Release& how) {
  if (is_exploring) [[unlikely]]
    explore::announce_free(thread, caller, address);
  if (is_tracking_memory) [[unlikely]]
    return tracking::release(thread, caller, address, how);
  release(thread, caller, address, how);
}

OMNISAN_INLINE uptr reallocate_tracked(Thread& thread, Caller caller, uptr address, usize size) {
  if (is_exploring) [[unlikely]]
    explore::announce_free(thread, caller, address);
  if (is_tracking_memory) [[unlikely]]
    return tracking::reallocate(thread, caller, address, size);
  return reallocate(thread, caller, address, size);
}

}  // namespace omnisan
