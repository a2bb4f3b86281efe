#include "entry/libc/fork.h"

#include <pthread.h>

#include "entry/in_runtime.h"
#include "entry/libc/signals.h"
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
  note_new_process();
  resume_other_threads();
  leave(current_thread());
}

}  // namespace

void watch_for_forks() { pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child); }

}  // namespace omnisan
