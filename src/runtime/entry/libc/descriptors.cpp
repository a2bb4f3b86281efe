// The functions that open, use and close file descriptors. Their buffers are checked by contracts, not here.
#include "sync/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include <cerrno>
#include <cstdio>

#include "base/function_ref.h"
#include "base/log.h"
#include "entry/interpose.h"
#include "entry/libc/signals.h"

namespace omnisan {
namespace {

// The arguments that do not matter here pass through in their registers.
#define OMNISAN_REST uptr b, uptr c, uptr d, uptr e, uptr f

// A child of vfork has descriptors of its own. Asking costs a system call, so only what changes them does.
template <typename Change>
void change_descriptors(Change change) {
  if (is_own_process()) in_runtime(change);
}

int after_opening(int descriptor, Caller caller, bool is_private = false) {
  if (descriptor >= 0) change_descriptors([&](Thread& thread) { note_opened(thread, caller, descriptor, is_private); });
  return descriptor;
}

int after_opening_two(int result, Caller caller, const int* ends) {
  for (int end = 0; end < 2 && result == 0; ++end) after_opening(ends[end], caller);
  return result;
}

int after_copying(int copy, Caller caller, int original) {
  if (copy >= 0 && copy != original) {
    change_descriptors([&](Thread& thread) {
      note_copied(thread, caller, original, copy);
      note_log_may_be_redirected(copy);
    });
  }
  return copy;
}

void before_closing(Caller caller, int descriptor) {
  if (descriptor < 0) return;
  change_descriptors([&](Thread& thread) {
    note_closing(thread, caller, descriptor);
    note_log_may_close(descriptor, descriptor);
  });
}

void before_closing(Caller caller, FILE* stream) {
  const int saved_errno = errno;
  const int descriptor = stream != nullptr ? fileno(stream) : -1;
  errno = saved_errno;
  before_closing(caller, descriptor);
}

void forget_range(u32 first, u32 last) {
  forget_descriptors(first, last);
  note_log_may_close(first, last);
}

void after_receiving(int descriptor) {
  if (tracking_races()) in_runtime([&](Thread& thread) { note_received(thread, descriptor); });
}

enum Direction : u8 { kSends = 1, kReceives = 2 };

long transfer(Caller caller, int descriptor, unsigned direction, FunctionRef<long()> call) {
  if (!tracking_races() || descriptor < 0) return call();
  in_runtime(
      [&](Thread& thread) { ((direction & kSends) != 0 ? note_sending : note_used)(thread, caller, descriptor); });
  const long result = call();
  if (result >= 0 && (direction & kReceives) != 0) after_receiving(descriptor);
  if (result < 0 && errno == EBADF) in_runtime([&](Thread& thread) { note_found_closed(thread, caller, descriptor); });
  return result;
}

}  // namespace

#define OMNISAN_OPENS(name, is_private)                                             \
  OMNISAN_INTERPOSE(int, name, uptr a, OMNISAN_REST) {                              \
    const Caller caller = OMNISAN_CALLER();                                         \
    return after_opening(OMNISAN_REAL(name)(a, b, c, d, e, f), caller, is_private); \
  }

#define OMNISAN_COPIES(name)                                                             \
  OMNISAN_INTERPOSE(int, name, int original, OMNISAN_REST) {                             \
    const Caller caller = OMNISAN_CALLER();                                              \
    return after_copying(OMNISAN_REAL(name)(original, b, c, d, e, f), caller, original); \
  }

#define OMNISAN_CONTROLS(name)                                                                                    \
  OMNISAN_INTERPOSE(int, name, int descriptor, int command, uptr argument) {                                      \
    const Caller caller = OMNISAN_CALLER();                                                                       \
    const int result = OMNISAN_REAL(name)(descriptor, command, argument);                                         \
    return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? after_copying(result, caller, descriptor) : result; \
  }

#define OMNISAN_TRANSFERS(Result, name, direction)                                  \
  OMNISAN_INTERPOSE(Result, name, int descriptor, OMNISAN_REST) {                   \
    return transfer(OMNISAN_CALLER(), descriptor, direction,                        \
                    [&] { return OMNISAN_REAL(name)(descriptor, b, c, d, e, f); }); \
  }

#define OMNISAN_ACCEPTS(name)                                                      \
  OMNISAN_INTERPOSE(int, name, int listener, OMNISAN_REST) {                       \
    const Caller caller = OMNISAN_CALLER();                                        \
    const auto call = [&] { return OMNISAN_REAL(name)(listener, b, c, d, e, f); }; \
    return after_opening(transfer(caller, listener, kReceives, call), caller);     \
  }

#define OMNISAN_POLLS(name)                                                                       \
  OMNISAN_INTERPOSE(int, name, pollfd* entries, nfds_t count, uptr c, uptr d, uptr e) {           \
    const int ready = OMNISAN_REAL(name)(entries, count, c, d, e);                                \
    for (nfds_t index = 0; index < count && ready > 0; ++index) {                                 \
      if ((entries[index].revents & (POLLIN | POLLHUP)) != 0) after_receiving(entries[index].fd); \
    }                                                                                             \
    return ready;                                                                                 \
  }

#define OMNISAN_SELECTS(name)                                                                               \
  OMNISAN_INTERPOSE(int, name, int count, const u8* readable, uptr c, uptr d, uptr e, uptr f) {             \
    const int ready = OMNISAN_REAL(name)(count, readable, c, d, e, f);                                      \
    /* The kernel looks no further than its own table, however large the count. */                          \
    for (int index = 0; index < std::min(count, FD_SETSIZE) && ready > 0 && readable != nullptr; ++index) { \
      if ((readable[index / 8] >> index % 8 & 1) != 0) after_receiving(index);                              \
    }                                                                                                       \
    return ready;                                                                                           \
  }

// clang-format off
OMNISAN_OPENS(open, false)
OMNISAN_OPENS(open64, false)
OMNISAN_OPENS(openat, false)
OMNISAN_OPENS(openat64, false)
OMNISAN_OPENS(creat, false)
OMNISAN_OPENS(creat64, false)
OMNISAN_OPENS(socket, false)
OMNISAN_OPENS(memfd_create, false)
OMNISAN_OPENS(eventfd, true)
OMNISAN_OPENS(epoll_create, true)
OMNISAN_OPENS(epoll_create1, true)
OMNISAN_OPENS(timerfd_create, true)
OMNISAN_ACCEPTS(accept)
OMNISAN_ACCEPTS(accept4)
OMNISAN_COPIES(dup)
OMNISAN_COPIES(dup2)
OMNISAN_COPIES(dup3)
OMNISAN_CONTROLS(fcntl)
OMNISAN_CONTROLS(fcntl64)

OMNISAN_TRANSFERS(long, write, kSends)
OMNISAN_TRANSFERS(long, writev, kSends)
OMNISAN_TRANSFERS(long, pwrite, kSends)
OMNISAN_TRANSFERS(long, pwrite64, kSends)
OMNISAN_TRANSFERS(long, pwritev, kSends)
OMNISAN_TRANSFERS(long, pwritev64, kSends)
OMNISAN_TRANSFERS(long, send, kSends)
OMNISAN_TRANSFERS(long, sendto, kSends)
OMNISAN_TRANSFERS(long, sendmsg, kSends)
OMNISAN_TRANSFERS(int, sendmmsg, kSends)
OMNISAN_TRANSFERS(int, connect, kSends)
OMNISAN_TRANSFERS(int, shutdown, kSends)
OMNISAN_TRANSFERS(int, eventfd_write, kSends)
OMNISAN_TRANSFERS(int, timerfd_settime, kSends)
OMNISAN_TRANSFERS(int, mq_send, kSends)
OMNISAN_TRANSFERS(int, mq_timedsend, kSends)
OMNISAN_TRANSFERS(int, flock, kSends | kReceives)

OMNISAN_TRANSFERS(long, read, kReceives)
OMNISAN_TRANSFERS(long, __read_chk, kReceives)
OMNISAN_TRANSFERS(long, readv, kReceives)
OMNISAN_TRANSFERS(long, pread, kReceives)
OMNISAN_TRANSFERS(long, pread64, kReceives)
OMNISAN_TRANSFERS(long, __pread_chk, kReceives)
OMNISAN_TRANSFERS(long, __pread64_chk, kReceives)
OMNISAN_TRANSFERS(long, preadv, kReceives)
OMNISAN_TRANSFERS(long, preadv64, kReceives)
OMNISAN_TRANSFERS(long, recv, kReceives)
OMNISAN_TRANSFERS(long, __recv_chk, kReceives)
OMNISAN_TRANSFERS(long, recvfrom, kReceives)
OMNISAN_TRANSFERS(long, recvmsg, kReceives)
OMNISAN_TRANSFERS(int, recvmmsg, kReceives)
OMNISAN_TRANSFERS(int, eventfd_read, kReceives)
OMNISAN_TRANSFERS(long, mq_receive, kReceives)
OMNISAN_TRANSFERS(long, mq_timedreceive, kReceives)
OMNISAN_TRANSFERS(int, epoll_wait, kReceives)
OMNISAN_TRANSFERS(int, epoll_pwait, kReceives)
OMNISAN_TRANSFERS(int, epoll_pwait2, kReceives)
OMNISAN_POLLS(poll)
OMNISAN_POLLS(__poll_chk)
OMNISAN_POLLS(ppoll)
OMNISAN_POLLS(__ppoll_chk)
OMNISAN_SELECTS(select)
OMNISAN_SELECTS(pselect)
// clang-format on

// Its seventh argument is in no register.
OMNISAN_INTERPOSE(long, __recvfrom_chk, int descriptor, OMNISAN_REST, uptr g) {
  return transfer(OMNISAN_CALLER(), descriptor, kReceives,
                  [&] { return OMNISAN_REAL(__recvfrom_chk)(descriptor, b, c, d, e, f, g); });
}

OMNISAN_INTERPOSE(int, pipe, int* ends) {
  const Caller caller = OMNISAN_CALLER();
  return after_opening_two(OMNISAN_REAL(pipe)(ends), caller, ends);
}

OMNISAN_INTERPOSE(int, pipe2, int* ends, int flags) {
  const Caller caller = OMNISAN_CALLER();
  return after_opening_two(OMNISAN_REAL(pipe2)(ends, flags), caller, ends);
}

OMNISAN_INTERPOSE(int, socketpair, int domain, int type, int protocol, int* ends) {
  const Caller caller = OMNISAN_CALLER();
  return after_opening_two(OMNISAN_REAL(socketpair)(domain, type, protocol, ends), caller, ends);
}

OMNISAN_INTERPOSE(int, epoll_ctl, int epoll, int operation, int watched, epoll_event* event) {
  const Caller caller = OMNISAN_CALLER();
  if (operation != EPOLL_CTL_DEL) in_runtime([&](Thread& thread) { note_watching(thread, caller, epoll, watched); });
  return OMNISAN_REAL(epoll_ctl)(epoll, operation, watched, event);
}

OMNISAN_INTERPOSE(int, close, int descriptor) {
  before_closing(OMNISAN_CALLER(), descriptor);
  return OMNISAN_REAL(close)(descriptor);
}

OMNISAN_INTERPOSE(int, fclose, FILE* stream) {
  before_closing(OMNISAN_CALLER(), stream);
  return OMNISAN_REAL(fclose)(stream);
}

OMNISAN_INTERPOSE(int, pclose, FILE* stream) {
  before_closing(OMNISAN_CALLER(), stream);
  return OMNISAN_REAL(pclose)(stream);
}

OMNISAN_INTERPOSE(int, closedir, DIR* directory) {
  if (directory != nullptr) before_closing(OMNISAN_CALLER(), dirfd(directory));
  return OMNISAN_REAL(closedir)(directory);
}

OMNISAN_INTERPOSE(int, mq_close, int descriptor) {
  before_closing(OMNISAN_CALLER(), descriptor);
  return OMNISAN_REAL(mq_close)(descriptor);
}

OMNISAN_INTERPOSE(int, close_range, u32 first, u32 last, int flags) {
  if ((flags & CLOSE_RANGE_CLOEXEC) == 0) change_descriptors([&](Thread&) { forget_range(first, last); });
  return OMNISAN_REAL(close_range)(first, last, flags);
}

OMNISAN_INTERPOSE(void, closefrom, int first) {
  change_descriptors([&](Thread&) { forget_range(std::max(first, 0), ~u32{0}); });
  OMNISAN_REAL(closefrom)(first);
}

}  // namespace omnisan
