#include "locks/dead_holders.h"

#include "locks/locks.h"
#include "sync/sync.h"
#include "thread/registry.h"

namespace omnisan {

void release_held_locks(Thread& thread) {
  for (const Hold& hold : thread.holds) {
    if (!hold.shared && !hold.annotated && is_current(thread, hold)) release_at(thread, hold.address);
  }
}

void come_after_dead_holder(Thread& thread, uptr lock) {
  const ThreadId holder = holder_of(lock).thread;
  thread_registry.for_each([&](const Thread& other) {
    if (other.id == holder && &other != &thread) thread.acquire(other.clock);
  });
}

}  // namespace omnisan
