// POSIX barriers.
#include <pthread.h>

#include "entry/interpose.h"
#include "entry/libc/threading/lookout.h"
#include "entry/libc/threading/made_or_destroyed.h"
#include "explore/explore.h"
#include "sync/barriers.h"

namespace omnisan {

OMNISAN_INTERPOSE(int, pthread_barrier_init, pthread_barrier_t* barrier, const void* kind, unsigned count) {
  const Caller caller = OMNISAN_CALLER();
  const int error = OMNISAN_REAL(pthread_barrier_init)(barrier, kind, count);
  if (error == 0) in_runtime([&](Thread&) { note_barrier_made(address_of(barrier), count); });
  return after_reset(error, caller, barrier);
}

OMNISAN_INTERPOSE(int, pthread_barrier_destroy, pthread_barrier_t* barrier) {
  const Caller caller = OMNISAN_CALLER();
  const int error = OMNISAN_REAL(pthread_barrier_destroy)(barrier);
  if (error == 0) in_runtime([&](Thread&) { note_barrier_destroyed(address_of(barrier)); });
  return after_reset(error, caller, barrier);
}

OMNISAN_INTERPOSE(int, pthread_barrier_wait, pthread_barrier_t* barrier) {
  const Caller caller = OMNISAN_CALLER();
  BarrierTicket ticket;
  in_runtime([&](Thread& thread) {
    note_object_used(thread, caller, address_of(barrier));
    ticket = arrive_at_barrier(thread, address_of(barrier));
  });
  const int result = wait_under_watch({Wait::Kind::kBarrier, caller, address_of(barrier)},
                                      [&] { return OMNISAN_REAL(pthread_barrier_wait)(barrier); });
  in_runtime([&](Thread& thread) {
    leave_barrier(thread, ticket);
    if (is_exploring) explore::note_barrier_passed(thread);
  });
  return result;
}

}  // namespace omnisan
