#include "sync/libraries.h"

#include "base/containers/hash_map.h"
#include "sync/sync.h"

namespace omnisan {
namespace {

// Libraries beyond this many share the last clock.
constexpr u32 kMostLibraries = 64;

constinit std::atomic<u64> names[kMostLibraries];
OMNISAN_GLOBAL SharedClock clocks[kMostLibraries + 1];

// The other half of Thread::library, which new threads do not inherit.
constinit thread_local uptr current_address = 0;

// By the activation that made the call. An exception may end a callback unannounced, so these are not kept as a stack.
constinit PerThread<HashMap<LibraryCall>> interrupted_calls;

LibraryCall current_call(const Thread& thread) { return {thread.library, current_address}; }

bool is_call(LibraryCall call) { return call.library != 0 || call.address != 0; }

void set_current_call(Thread& thread, LibraryCall call) {
  thread.library = call.library;
  current_address = call.address;
  __omnisan_thread.top = address_of(top_activation()) | (is_call(call) ? kCallbackTag : 0);
}

}  // namespace

u32 library_number(u64 name) {
  if (name == 0) return 0;
  for (u32 number = 1; number < kMostLibraries; ++number) {
    u64 known = names[number].load(std::memory_order_relaxed);
    if ((known == 0 && names[number].compare_exchange_strong(known, name)) || known == name) return number;
  }
  return kMostLibraries;
}

void enter_library(Thread& thread, LibraryCall call) {
  if (call.library != 0) clocks[call.library].release(thread);
  if (call.address != 0) release_at(thread, call.address);
  set_current_call(thread, call);
}

void leave_library(Thread& thread, LibraryCall call) {
  set_current_call(thread, {});
  if (call.library != 0) clocks[call.library].acquire(thread);
  if (call.address != 0) acquire_at(thread, call.address);
}

void abandon_library(Thread& thread) { leave_library(thread, current_call(thread)); }

void enter_callback(Thread& thread) {
  LibraryCall& interrupted = interrupted_calls[thread][address_of(top_activation())];
  // With no current call, the library has caught an exception from its last callback.
  if (is_call(current_call(thread))) interrupted = current_call(thread);
  leave_library(thread, interrupted);
}

void leave_callback(Thread& thread) { enter_library(thread, interrupted_calls[thread][address_of(top_activation())]); }

}  // namespace omnisan
