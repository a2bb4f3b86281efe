#include "entry/libc/fork.h"

#include <pthread.h>
#include <sys/single_threaded.h>

#include "address/thread_locals.h"
#include "entry/in_runtime.h"
#include "entry/libc/signals.h"
#include "entry/libc/threading/lookout.h"
#include "explore/explore.h"
#include "lifetime/threads.h"
#include "platform/glibc/streams.h"
#include "thread/registry.h"

namespace omnisan {
namespace {

// The first handler to be registered is the last to prepare and the first to resume. So other handlers may lock and
// allocate freely.
void before_fork() OMNISAN_LOCKS(pause_lock) {
  Thread& thread = current_thread();
  pause_other_threads(thread);
  thread.busy.store(true);
}

void after_fork_in_parent() OMNISAN_UNLOCKS(pause_lock) {
  resume_other_threads();
  leave(current_thread());
}

void after_fork_in_child() OMNISAN_UNLOCKS(pause_lock) {
  thread_registry.keep_only(current_thread());
  unguard_other_thread_locals();
  forget_joins_of_parent();
  note_new_process();
  forget_waits();
  if (is_exploring) explore::forget_other_threads();
  resume_other_threads();
  leave(current_thread());
}

// A program may announce a fork and then leave it to the C library after all.
constinit thread_local u32 forks_under_way = 0;

constinit thread_local bool holds_stream_list = false;

// The C library takes this lock after all handlers. Its holder may be waiting for a thread that is about to allocate,
// so that would be too late.
void before_library_fork() {
  holds_stream_list = __libc_single_threaded == 0 && forks_under_way == 0;
  if (holds_stream_list) _IO_list_lock();
  prepare_for_fork();
}

void after_library_fork(bool is_child) {
  if (holds_stream_list) is_child ? _IO_list_resetlock() : _IO_list_unlock();
  finish_fork(is_child);
}

}  // namespace

void prepare_for_fork() OMNISAN_LOCKS_UNANALYZED {
  if (forks_under_way++ == 0) before_fork();
}

void finish_fork(bool is_child) OMNISAN_LOCKS_UNANALYZED {
  if (forks_under_way == 0) return;
  if (--forks_under_way == 0) is_child ? after_fork_in_child() : after_fork_in_parent();
}

void watch_for_forks() {
  pthread_atfork(before_library_fork, [] { after_library_fork(false); }, [] { after_library_fork(true); });
}

}  // namespace omnisan
