#include "thread/pause.h"

#include <linux/membarrier.h>
#include <sys/mman.h>

#include "thread/registry.h"

namespace omnisan {
namespace {

// Runs a memory barrier on every thread, so that entering the runtime needs none.
void fence_all_threads() {
  if (kernel::membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0) == 0 &&
      kernel::membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0) == 0) {
    return;
  }
  // Taking away a page that is in use interrupts each processor that runs this process.
  auto* page = static_cast<volatile u8*>(map_pages(kPageSize, "a barrier"));
  *page = 1;
  unmap_pages(const_cast<u8*>(page), kPageSize);
}

void set_paused(const Thread* except, bool paused) {
  for (u32 seat = 0; seat < thread_registry.seat_count(); ++seat) {
    Thread& thread = thread_registry.in_seat(seat);
    if (&thread != except) paused ? thread.detours |= Thread::kPaused : thread.detours &= ~Thread::kPaused;
  }
}

// False if a thread is still busy after `patience` waits.
bool keep_others_out(Thread& self, u64 patience) {
  // A thread that is still busy may add a seat.
  for (u32 seats = 0; seats != thread_registry.seat_count();) {
    seats = thread_registry.seat_count();
    set_paused(&self, true);
    if (seats > 1) fence_all_threads();
    for (u32 seat = 0; seat < seats; ++seat) {
      const Thread& other = thread_registry.in_seat(seat);
      for (Backoff backoff; &other != &self && other.busy.load(std::memory_order_acquire); backoff.wait()) {
        if (patience-- == 0) return false;
      }
    }
  }
  return true;
}

}  // namespace

void pause_other_threads(Thread& self) {
  pause_lock.lock();
  keep_others_out(self, ~u64{0});
}

bool try_pause_other_threads(Thread& self) {
  constexpr u64 kPatience = 1100;  // about 10 ms
  if (!pause_lock.try_lock()) return false;
  if (keep_others_out(self, kPatience)) return true;
  resume_other_threads();
  return false;
}

void resume_other_threads() {
  set_paused(nullptr, false);
  pause_lock.unlock();
}

OMNISAN_KEEPS_REGISTERS void wait_out_pause(Thread& self) {
  for (Backoff backoff; self.is_paused();) {
    self.busy.store(false);
    while (self.is_paused()) backoff.wait();
    self.busy.store(true);
  }
}

}  // namespace omnisan
