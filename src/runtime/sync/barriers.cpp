#include "sync/barriers.h"

#include "base/containers/hash_map.h"

namespace omnisan {

// Rounds take turns with the two clocks, so a thread that is slow to leave does not acquire what a quick one has done
// since. A round ends when its first thread leaves.
struct Barrier {
  VectorClock clocks[2];
  u64 round = 0;
  u32 thread_count = 0;
  u32 arrivals = 0;
  u32 references = 1;
  // More threads than its count have come at once, or some are in another process. Then we cannot tell who is in
  // which round.
  bool irregular = false;
};

namespace {

constinit SpinLock<LockRank::kBarriers> barriers_lock;
OMNISAN_GLOBAL HashMap<Barrier*> barriers OMNISAN_GUARDED_BY(barriers_lock);

void drop_reference(Barrier* barrier) {
  if (barrier != nullptr && --barrier->references == 0) destroy(barrier);
}

}  // namespace

void note_barrier_made(uptr address, u32 thread_count) {
  const Locked locked(barriers_lock);
  drop_reference(std::exchange(barriers[address], create<Barrier>(Barrier{.thread_count = thread_count})));
}

void note_barrier_destroyed(uptr address) {
  const Locked locked(barriers_lock);
  drop_reference(barriers[address]);
  barriers.erase(address);
}

BarrierTicket arrive_at_barrier(Thread& thread, uptr address) {
  const Locked locked(barriers_lock);
  Barrier*& barrier = barriers[address];
  if (barrier == nullptr) barrier = create<Barrier>();
  ++barrier->references;
  ++barrier->arrivals;
  if (thread.synchronizes()) thread.release(barrier->clocks[barrier->round % 2]);
  return {barrier, barrier->round};
}

void leave_barrier(Thread& thread, BarrierTicket ticket) {
  if (ticket.barrier == nullptr) return;
  const Locked locked(barriers_lock);
  Barrier& barrier = *ticket.barrier;
  if (ticket.round == barrier.round) {
    barrier.irregular |= std::exchange(barrier.arrivals, 0) != barrier.thread_count;
    ++barrier.round;
  }
  if (thread.synchronizes()) {
    thread.acquire(barrier.clocks[ticket.round % 2]);
    if (barrier.irregular) thread.acquire(barrier.clocks[1 - ticket.round % 2]);
  }
  drop_reference(&barrier);
}

}  // namespace omnisan
