#include "locks/lock_order.h"

#include "address/describe.h"
#include "locks/lock_graph.h"
#include "locks/locks.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

// Edges start only at the newest holds; the older ones lead there by the edges that were added before. The oldest
// still count as gates. So the cost does not grow with the number of locks held.
constexpr usize kNewestHolds = 4;
constexpr usize kOldestHolds = 8;

constinit SpinLock<LockRank::kLockGraph> graph_lock;
OMNISAN_GLOBAL LockGraph graph OMNISAN_GUARDED_BY(graph_lock);

// Hashes of a lock and the holds under which it was taken. A repeat can add nothing, and needs no lock to tell so.
constinit std::atomic<u64> known_situations[1 << 18];

void report_cycle(std::span<const LockGraph::Step> cycle) {
  u64 key = 0;
  for (const LockGraph::Step& step : cycle) key += hash_mix(step.taken.taken_at, step.held.taken_at);
  if (!is_first_occurrence(Kind::kLockOrderInversion, key)) return;
  Finding finding{.kind = Kind::kLockOrderInversion};
  for (const LockGraph::Step& step : cycle) {
    finding.add(lock_evidence(Role::kLockTaken, step.thread, step.held.address, step.held.taken_at));
    finding.add(lock_evidence(Role::kLockOrdered, step.thread, step.taken.address, step.taken.taken_at));
  }
  submit(finding);
}

OMNISAN_NOINLINE void add_edges(const Thread& thread, std::span<const Hold> oldest, std::span<const Hold> newest,
                                const Hold& taken) {
  // Reading a lock again waits for nobody.
  if (taken.shared && std::ranges::count(thread.holds, taken.identity, &Hold::identity) != 0) return;
  for (const Hold& held : newest) {
    if (!held.in_lock_order || held.identity == taken.identity || !is_current(thread, held)) continue;
    LockGraph::Gate gates[kOldestHolds + kNewestHolds];
    usize gate_count = 0;
    for (const std::span<const Hold> holds : {oldest, newest}) {
      for (const Hold& other : holds) {
        if (other.identity != held.identity) gates[gate_count++] = {other.identity, other.shared};
      }
    }
    Vector<LockGraph::Step> cycle;
    {
      const Locked locked(graph_lock);
      cycle = graph.add({held, taken, thread.id}, {gates, gate_count},
                        [](uptr address, u64 identity) { return is_alive(address, identity); });
    }
    // The older holds would show the same cycle with a detour.
    if (!cycle.empty()) return report_cycle(cycle);
  }
}

}  // namespace

void check_lock_order(Thread& thread, const Hold& taken) {
  const std::span<const Hold> holds = thread.holds;
  const std::span<const Hold> newest = holds.last(std::min(holds.size(), kNewestHolds));
  const std::span<const Hold> oldest = holds.first(std::min(holds.size() - newest.size(), kOldestHolds));
  const auto mix = [](const Hold& hold, u64 seed) {
    return hash_mix(hold.identity << 2 | (hold.shared ? 2 : 0) | (hold.in_lock_order ? 1 : 0), seed);
  };
  u64 situation = mix(taken, 0);
  for (const Hold& hold : oldest) situation = mix(hold, situation);
  for (const Hold& hold : newest) situation = mix(hold, situation);

  // Either of two neighbours may have it.
  std::atomic<u64>* pair = &known_situations[situation % std::size(known_situations) & ~usize{1}];
  const u64 first = pair[0].load(std::memory_order_relaxed);
  if (first == situation || pair[1].load(std::memory_order_relaxed) == situation) return;
  pair[1].store(first, std::memory_order_relaxed);
  pair[0].store(situation, std::memory_order_relaxed);
  add_edges(thread, oldest, newest, taken);
}

}  // namespace omnisan
