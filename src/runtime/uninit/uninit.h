// Uninitialised values in memory: loading, storing and copying them, and reporting their use.
#pragma once

#include "depot/depots.h"
#include "thread/access.h"
#include "uninit/healing.h"

namespace omnisan {

// For __msan_set_expect_umr: while the program expects a use, it is noted here and not reported.
struct ExpectedUse {
  bool expected = false;
  bool seen = false;
  Origin origin;
};
inline constinit thread_local ExpectedUse expected_use;

// Heals `range`, and returns the origin of its first byte that is still poisoned. If there is none, anything.
OMNISAN_INLINE Origin heal_and_find_origin(Range range) {
  heal(range);
  return {*origin_of(first_poisoned(range)) & Origin::kUsedBits};
}

// Foreign frames use the machine stack next, and would leave any poison there stale.
OMNISAN_INLINE bool can_hold_poison(const Thread& thread, uptr address) {
  return options.detect_uninitialized && !thread.machine_stack.contains(address);
}

// `origin` may be any number.
OMNISAN_INLINE bool is_full_chain(Origin origin) {
  return origin.kind() == Origin::Kind::kStore && origin_depot.is_full(origin);
}

// Adding to a full chain means building it anew, and a loop that moves padded structures about would do so for ever.
// So each instruction may do it only so often, and then leaves a gap. The rare store that explains a value still
// counts.
class RebuildBudgets {
 public:
  OMNISAN_INLINE bool is_spent(uptr pc) { return count_of(pc).load(std::memory_order_relaxed) >= kMostRebuilds; }
  OMNISAN_INLINE void spend(uptr pc) { count_of(pc).fetch_add(1, std::memory_order_relaxed); }

 private:
  static constexpr u16 kMostRebuilds = 2000;

  OMNISAN_INLINE std::atomic<u16>& count_of(uptr pc) { return counts_[pc % std::size(counts_)]; }

  std::atomic<u16> counts_[1 << 16] = {};
};

inline constinit RebuildBudgets rebuild_budgets;

// Whether a store at `pc` would change nothing in the chain.
OMNISAN_INLINE bool is_settled_chain(Origin origin, uptr pc) {
  return is_full_chain(origin) && origin_depot.store(origin).is_gap() && rebuild_budgets.is_spent(pc);
}

// Spares the depots' shared tables for stores that repeat, as copies of padded structures do.
struct ChainCache {
  struct Entry {
    u64 stack_hash;
    Origin previous;
    Origin result;
  };

  Entry entries[512] = {};
};

inline constinit PerThread<ChainCache> chain_caches;

OMNISAN_KEEPS_REGISTERS Origin add_to_chain(Thread& thread, Caller caller, Origin previous);
OMNISAN_KEEPS_REGISTERS Origin add_gap(Origin previous);

// `origin` with a store at `caller` added to its chain.
OMNISAN_INLINE Origin chain_origin(Thread& thread, Caller caller, Origin origin) {
  origin.id &= Origin::kUsedBits;
  if (is_full_chain(origin)) {
    if (rebuild_budgets.is_spent(caller.pc)) return origin_depot.store(origin).is_gap() ? origin : add_gap(origin);
    rebuild_budgets.spend(caller.pc);
  }
  const u64 stack = thread.stack_hash(caller);
  auto& entries = chain_caches[thread].entries;
  ChainCache::Entry& entry = entries[(stack + origin.id) % std::size(entries)];
  if (entry.stack_hash != stack || entry.previous != origin) [[unlikely]]
    entry = {stack, origin, add_to_chain(thread, caller, origin)};
  return entry.result;
}

// After instrumented code has written a poisoned value, and its shadow, to `range`.
OMNISAN_INLINE void note_poisoned_store(Thread& thread, Caller caller, Range range, Origin origin) {
  if (!can_hold_poison(thread, range.begin)) return clear_shadow(range);
  const Origin chained = chain_origin(thread, caller, origin);
  range.begin % 8 == 0 && range.size() == 8 ? witness_word(range.begin, chained) : witness(range, chained);
}

// Copies `size` healed bytes as memmove does, with their shadow and origins. With a caller, that is a store in the
// chains.
void copy_with_shadow(Thread& thread, const Caller* caller, uptr to, uptr from, usize size);

// The same for bytes that need not be healed, from a block to one that has just been allocated.
void move_to_new_block(Thread& thread, uptr to, uptr from, usize size);

// Reports the first uninitialised byte of an addressable range.
void check_initialized(Thread& thread, const Access& access);

void report_uninitialized_use(Thread& thread, Caller caller, Origin origin);

}  // namespace omnisan
