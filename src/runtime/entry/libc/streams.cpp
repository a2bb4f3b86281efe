// The locks of streams.
#include <cstdio>

#include "entry/interpose.h"
#include "sync/sync.h"

namespace omnisan {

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

}  // namespace omnisan
