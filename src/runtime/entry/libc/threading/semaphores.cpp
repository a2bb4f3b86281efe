// POSIX semaphores.
#include <semaphore.h>

#include "entry/announce.h"
#include "entry/interpose.h"
#include "entry/libc/threading/lookout.h"
#include "entry/libc/threading/made_or_destroyed.h"
#include "sync/sync.h"

namespace omnisan {
OMNISAN_INTERPOSE(int, sem_init, sem_t* semaphore, int shared, unsigned value) {
  const Caller caller = OMNISAN_CALLER();
  return after_reset(OMNISAN_REAL(sem_init)(semaphore, shared, value), caller, semaphore);
}

OMNISAN_INTERPOSE(int, sem_destroy, sem_t* semaphore) {
  const Caller caller = OMNISAN_CALLER();
  return after_reset(OMNISAN_REAL(sem_destroy)(semaphore), caller, semaphore);
}

OMNISAN_INTERPOSE(int, sem_post, sem_t* semaphore) {
  const Caller caller = OMNISAN_CALLER();
  announce(Step::kSemaphore, caller, semaphore);
  in_runtime([&](Thread& thread) { release_through(thread, caller, address_of(semaphore)); });
  return OMNISAN_REAL(sem_post)(semaphore);
}

// The further arguments, if there are any, pass through in their registers.
#define OMNISAN_READS_SEMAPHORE(name)                                                                             \
  OMNISAN_INTERPOSE(int, name, sem_t* semaphore, uptr second, uptr third) {                                       \
    const Caller caller = OMNISAN_CALLER();                                                                       \
    announce(Step::kSemaphore, caller, semaphore);                                                                \
    const int result = OMNISAN_REAL(name)(semaphore, second, third);                                              \
    if (result == 0) in_runtime([&](Thread& thread) { acquire_through(thread, caller, address_of(semaphore)); }); \
    return result;                                                                                                \
  }

OMNISAN_READS_SEMAPHORE(sem_trywait)
OMNISAN_READS_SEMAPHORE(sem_timedwait)
OMNISAN_READS_SEMAPHORE(sem_clockwait)
OMNISAN_READS_SEMAPHORE(sem_getvalue)

OMNISAN_INTERPOSE(int, sem_wait, sem_t* semaphore) {
  const Caller caller = OMNISAN_CALLER();
  announce(Step::kSemaphore, caller, semaphore);
  const auto real_wait = [&] { return OMNISAN_REAL(sem_wait)(semaphore); };
  // One that will hardly sleep is not worth a timer.
  int value = 0;
  OMNISAN_REAL(sem_getvalue)(semaphore, address_of(&value), 0);
  const int result =
      value > 0 ? real_wait() : wait_under_watch({Wait::Kind::kSemaphore, caller, address_of(semaphore)}, real_wait);
  if (result == 0) in_runtime([&](Thread& thread) { acquire_through(thread, caller, address_of(semaphore)); });
  return result;
}

}  // namespace omnisan
