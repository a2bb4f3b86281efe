// Reports locks that are taken in conflicting orders. Thread-safe.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// `thread` was ready to wait for `taken`, which is not yet among its holds.
void check_lock_order(Thread& thread, const Hold& taken);

}  // namespace omnisan
