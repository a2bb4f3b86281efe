// Recognises the system calls in which a thread idles.
#pragma once

#include "platform/linux/futex_wait.h"

namespace omnisan {

// Whether it waits with no time limit for a descriptor or a signal.
constexpr bool waits_for_input(const SystemCall& call) {
  switch (call.number) {
    case SYS_epoll_wait:
    case SYS_epoll_pwait: return static_cast<int>(call.arguments[3]) < 0;
    case SYS_poll: return static_cast<int>(call.arguments[2]) < 0;
    case SYS_ppoll:
    case SYS_rt_sigtimedwait: return call.arguments[2] == 0;
    case SYS_select:
    case SYS_pselect6: return call.arguments[4] == 0;
    case SYS_accept:
    case SYS_accept4:
    case SYS_pause:
    case SYS_read:
    case SYS_recvfrom:
    case SYS_recvmsg: return true;
    default: return false;
  }
}

}  // namespace omnisan
