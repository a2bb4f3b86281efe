// Waits without a time limit, made as a row of short ones so that a deadlock can be seen between them.
#pragma once

#include <ctime>

#include "base/function_ref.h"
#include "locks/deadlock.h"

namespace omnisan {

// `wait_until` gets a time on CLOCK_MONOTONIC. Returns its first result other than ETIMEDOUT.
int wait_watchfully(Caller caller, const Awaited& awaited, FunctionRef<int(const timespec*)> wait_until);

}  // namespace omnisan
