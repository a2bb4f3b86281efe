// The order between the registration of an exit handler and its run.
#include "entry/interpose.h"
#include "sync/sync.h"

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
