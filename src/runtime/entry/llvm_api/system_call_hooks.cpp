// <sanitizer/linux_syscall_hooks.h>, by which a program announces the system calls that it makes without the C library.
// These functions keep track of descriptors and forks. The buffers are checked by contracts, as the C library's are.
#include "entry/interpose.h"
#include "entry/libc/fork.h"
#include "entry/libc/signals.h"
#include "sync/descriptors.h"
#include "sync/sync.h"

namespace omnisan {
namespace {

// Asynchronous I/O completes after its submission, by whichever thread it is collected.
OMNISAN_GLOBAL SharedClock submissions;

template <typename Note>
void note_if_valid(long descriptor, Note note) {
  if (descriptor >= 0) in_runtime([&](Thread& thread) { note(thread, static_cast<int>(descriptor)); });
}

void announce_use(Caller caller, int descriptor, bool sends) {
  if (!tracking_races()) return;
  note_if_valid(descriptor,
                [&](Thread& thread, int used) { (sends ? note_sending : note_used)(thread, caller, used); });
}

void announce_opened(Caller caller, long descriptor, bool is_private) {
  if (!is_own_process()) return;
  note_if_valid(descriptor, [&](Thread& thread, int opened) { note_opened(thread, caller, opened, is_private); });
}

}  // namespace

extern "C" void omnisan_hook_without_work() {}

#define BEFORE(name, ...) OMNISAN_EXPORT void __sanitizer_syscall_pre_impl_##name(__VA_ARGS__)
#define AFTER(name, ...) OMNISAN_EXPORT void __sanitizer_syscall_post_impl_##name(__VA_ARGS__)
#define NO_WORK __attribute__((alias("omnisan_hook_without_work")));

#define PLAIN(name) BEFORE(name) NO_WORK AFTER(name) NO_WORK

#define SENDS(name)                                                                  \
  BEFORE(name, int descriptor) { announce_use(OMNISAN_CALLER(), descriptor, true); } \
  AFTER(name) NO_WORK

#define RECEIVES(name)                                                                \
  BEFORE(name, int descriptor) { announce_use(OMNISAN_CALLER(), descriptor, false); } \
  AFTER(name, long result, int descriptor) {                                          \
    if (result >= 0 && tracking_races()) note_if_valid(descriptor, note_received);    \
  }

#define OPENS(name) \
  BEFORE(name) NO_WORK AFTER(name, long result) { announce_opened(OMNISAN_CALLER(), result, false); }

#define OPENS_PRIVATE(name) \
  BEFORE(name) NO_WORK AFTER(name, long result) { announce_opened(OMNISAN_CALLER(), result, true); }

#define COPIES(name)                                                                                       \
  BEFORE(name) NO_WORK AFTER(name, long result, int original) {                                            \
    const Caller caller = OMNISAN_CALLER();                                                                \
    if (result == original || !is_own_process()) return;                                                   \
    note_if_valid(result, [&](Thread& thread, int copy) { note_copied(thread, caller, original, copy); }); \
  }

#include "entry/llvm_api/system_call_hooks.def"

BEFORE(close, int descriptor) {
  const Caller caller = OMNISAN_CALLER();
  if (is_own_process())
    note_if_valid(descriptor, [&](Thread& thread, int closed) { note_closing(thread, caller, closed); });
}
AFTER(close)
NO_WORK

BEFORE(fork) { prepare_for_fork(); }
AFTER(fork, long result) { finish_fork(result == 0); }

BEFORE(io_submit) {
  in_runtime([](Thread& thread) { submissions.release(thread); });
}
AFTER(io_submit)
NO_WORK

BEFORE(io_getevents) NO_WORK AFTER(io_getevents, long result) {
  if (result > 0) in_runtime([](Thread& thread) { submissions.acquire(thread); });
}

#undef BEFORE
#undef AFTER
#undef NO_WORK
#undef PLAIN
#undef SENDS
#undef RECEIVES
#undef OPENS
#undef OPENS_PRIVATE
#undef COPIES

}  // namespace omnisan
