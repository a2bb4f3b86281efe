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

// A program may announce a fork and then leave it to the C library after all.
constinit thread_local u32 forks_under_way = 0;

}  // namespace

void prepare_for_fork() OMNISAN_LOCKS_UNANALYZED {
  if (forks_under_way++ == 0) before_fork();
}

void finish_fork(bool is_child) OMNISAN_LOCKS_UNANALYZED {
  if (forks_under_way != 0 && --forks_under_way == 0) is_child ? after_fork_in_child() : after_fork_in_parent();
}

void watch_for_forks() {
  pthread_atfork(prepare_for_fork, [] { finish_fork(false); }, [] { finish_fork(true); });
}

}  // namespace omnisan
