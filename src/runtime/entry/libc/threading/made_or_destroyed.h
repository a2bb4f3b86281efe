// Making or destroying a lock, a semaphore or the like.
#pragma once

#include "entry/in_runtime.h"
#include "locks/locks.h"
#include "sync/sync.h"

namespace omnisan {

// Takes the result of the C library's function, which is zero if it worked, and returns it.
template <typename Object>
int after_reset(int result, Caller caller, Object* object) {
  if (result != 0) return result;
  in_runtime([&](Thread& thread) {
    drop_holds(thread, address_of(object));
    note_object_reset(thread, caller, {address_of(object), address_of(object + 1)});
  });
  return 0;
}

}  // namespace omnisan
