// The other functions of the C library that order threads: semaphores, barriers, stream locks and exit handlers.
#include <pthread.h>
#include <semaphore.h>

#include <cstdio>

#include "check/barriers.h"
#include "check/sync.h"
#include "entry/interpose.h"
#include "entry/resets.h"

namespace omnisan {
namespace {

OMNISAN_GLOBAL SharedClock exit_registrations;

void acquire_exit_registrations(void* /*unused*/) {
  in_runtime([](Thread& thread) { exit_registrations.acquire(thread); });
}

// False while no other thread could run the handler.
bool release_exit_registration() {
  if (tracking_races()) in_runtime([](Thread& thread) { exit_registrations.release(thread); });
  return tracking_races();
}

}  // namespace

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
  in_runtime([&](Thread& thread) { release_through(thread, caller, address_of(semaphore)); });
  return OMNISAN_REAL(sem_post)(semaphore);
}

// The further arguments, if there are any, pass through in their registers.
#define OMNISAN_READS_SEMAPHORE(name)                                                                             \
  OMNISAN_INTERPOSE(int, name, sem_t* semaphore, uptr second, uptr third) {                                       \
    const Caller caller = OMNISAN_CALLER();                                                                       \
    const int result = OMNISAN_REAL(name)(semaphore, second, third);                                              \
    if (result == 0) in_runtime([&](Thread& thread) { acquire_through(thread, caller, address_of(semaphore)); }); \
    return result;                                                                                                \
  }

OMNISAN_READS_SEMAPHORE(sem_wait)
OMNISAN_READS_SEMAPHORE(sem_trywait)
OMNISAN_READS_SEMAPHORE(sem_timedwait)
OMNISAN_READS_SEMAPHORE(sem_clockwait)
OMNISAN_READS_SEMAPHORE(sem_getvalue)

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
  const int result = OMNISAN_REAL(pthread_barrier_wait)(barrier);
  in_runtime([&](Thread& thread) { leave_barrier(thread, ticket); });
  return result;
}

OMNISAN_INTERPOSE(void, flockfile, FILE* stream) {
  OMNISAN_REAL(flockfile)(stream);
  in_runtime([&](Thread& thread) { acquire_at(thread, address_of(stream)); });
}

OMNISAN_INTERPOSE(int, ftrylockfile, FILE* stream) {
  const int error = OMNISAN_REAL(ftrylockfile)(stream);
  if (error == 0) in_runtime([&](Thread& thread) { acquire_at(thread, address_of(stream)); });
  return error;
}

OMNISAN_INTERPOSE(void, funlockfile, FILE* stream) {
  in_runtime([&](Thread& thread) { release_at_name(thread, address_of(stream)); });
  OMNISAN_REAL(funlockfile)(stream);
}

// A handler comes after its registration. Handlers run in reverse, so one of ours that is registered next runs first.
OMNISAN_INTERPOSE(int, __cxa_atexit, void (*handler)(void*), void* argument, void* module) {
  const bool needs_edge = release_exit_registration();
  const int result = OMNISAN_REAL(__cxa_atexit)(handler, argument, module);
  if (result == 0 && needs_edge) OMNISAN_REAL(__cxa_atexit)(acquire_exit_registrations, nullptr, module);
  return result;
}

OMNISAN_INTERPOSE(int, on_exit, void (*handler)(int, void*), void* argument) {
  const bool needs_edge = release_exit_registration();
  const int result = OMNISAN_REAL(on_exit)(handler, argument);
  if (result == 0 && needs_edge) OMNISAN_REAL(__cxa_atexit)(acquire_exit_registrations, nullptr, nullptr);
  return result;
}

}  // namespace omnisan
