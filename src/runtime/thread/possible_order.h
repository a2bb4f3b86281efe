// The order that foreign code may have given to the threads, unseen. A race that it explains is unconfirmed.
//
// Such an order leads from one thread to another through a *passage*. The earlier thread puts its clock in, and the
// later one comes out of it. A passage has a time of its own, which has a slot in the vector clocks like a thread's
// epoch. So coming out is one store, which every seen edge carries on, and only a race asks what was in the passage at
// that time.
//
// All rounding is towards more order. A thread's first crossings are exact. Later ones share epochs and times, which
// keeps a library call in a loop cheap.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// By a return or by a callback.
void come_out_of(Thread& thread, const ForeignCode& code);

// Code without atomics has been given `pointer`. Returns the memory whose atomics it may load and store from now on,
// if that is new. The caller passes what was released there already to `offer_release`.
Range expose(uptr pointer);
void offer_release(Thread& thread, const VectorClock& released);

// What the program's atomics have to do with foreign code.
enum class AtomicsWatch : u8 {
  kNothingReleased,
  kIdle,  // some have released, and no foreign code has been called
  kOn,
};
inline constinit std::atomic<AtomicsWatch> atomics_watch{AtomicsWatch::kNothingReleased};

void watch_release(Thread& thread, uptr address);
void watch_acquire(Thread& thread, uptr address);

// Whether `watch_acquire` could tell the thread of any further order.
bool has_news_from_atomic_code(const Thread& thread);

// Before the store, since foreign code may load the value at once.
OMNISAN_INLINE void note_atomic_release(Thread& thread, uptr address) {
  if (atomics_watch.load(std::memory_order_relaxed) != AtomicsWatch::kIdle) [[unlikely]]
    watch_release(thread, address);
}

// After the load.
OMNISAN_INLINE void note_atomic_acquire(Thread& thread, uptr address) {
  if (atomics_watch.load(std::memory_order_relaxed) == AtomicsWatch::kOn) [[unlikely]]
    watch_acquire(thread, address);
}

// The library that may have ordered `access` before what the thread does now. Null if none can have.
const char* possible_orderer(Thread& thread, HotWord access);

}  // namespace omnisan
