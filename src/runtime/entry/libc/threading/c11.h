// C11's thread functions are those of POSIX with other results.
#pragma once

#include <threads.h>

#include <cerrno>

namespace omnisan {

constexpr int c11_result(int error) {
  switch (error) {
    case 0: return thrd_success;
    case EBUSY: return thrd_busy;
    case ENOMEM: return thrd_nomem;
    case ETIMEDOUT: return thrd_timedout;
    default: return thrd_error;
  }
}

}  // namespace omnisan
