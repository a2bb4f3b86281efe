// Loads and stores whose inline check failed, and the values that they carry.
#include "check/race.h"
#include "check/uninit.h"
#include "entry/entry_points.h"

namespace omnisan {
namespace {

OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE u32 check_fully(uptr address, usize size, u32 flags, uptr pc) {
  const Access access{Caller::compiled(pc), {address, address + size}, flags};
  if (!is_program_memory(access.range)) return 0;
  const InRuntime inside;
  const bool addressable = !inside.nested && check_access(inside.thread, access);
  if (access.writes() || !access.wants(kChecksValue) || !is_poisoned(access.range)) return 0;
  if (addressable) return heal_and_find_origin(access.range).id;
  clear_shadow(access.range);
  return 0;
}

OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE u32 heal_slowly(uptr address, usize size) {
  return heal_and_find_origin({address, address + size}).id;
}

// For a load that has found poison.
template <usize kSize>
OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE u32 heal_loaded(uptr address) {
  if (address % 8 + kSize > 8 || !is_plainly_unchanged(round_down(address, 8))) return heal_slowly(address, kSize);
  // The top bit stops the count if another thread has just written the bytes.
  const uptr first = address + std::countr_zero(load_unaligned<u64>(shadow_of(address)) | u64{1} << 63) / 8;
  return *origin_of(first) & Origin::kUsedBits;
}

OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE void note_store_slowly(uptr address, usize size, u32 origin, uptr pc) {
  const InRuntime inside;
  if (inside.nested) return clear_shadow({address, address + size});
  note_poisoned_store(inside.thread, Caller::compiled(pc), {address, address + size}, {origin});
}

OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE void record_slowly(Progress progress, uptr address, usize size, bool writes,
                                                            uptr pc) {
  Thread& thread = *known_thread();
  const Access access{Caller::compiled(pc), {address, address + size}, kAllChecks | (writes ? kWrites : 0)};
  const uptr word = round_down(address, 8);
  thread.trace_small_access(pc, address, size, Trace::touch_of(writes, false));
  if (const std::optional<Conflict> conflict =
          record_with_cells(progress, part_in_word(thread, access, word), thread.clock))
    report_race(thread, access, word, *conflict);
}

// The steps below call each other last, so that each saves only the registers that it needs itself.

template <usize kSize, bool kIsWrite>
OMNISAN_INLINE u32 finish(uptr address) {
  return !kIsWrite && is_poisoned({address, address + kSize}) ? heal_loaded<kSize>(address) : 0;
}

// Records an access within one word. False if it needs the full check.
template <usize kSize, bool kIsWrite>
OMNISAN_INLINE bool record_simply(uptr address, uptr pc) {
  Thread* thread = known_thread();
  if (thread == nullptr || is_busy(*thread) || !try_enter(*thread)) [[unlikely]]
    return false;
  if (!kIsWrite) prefetch_for_read(address, thread->lane);
  const WordAccess access{round_down(address, 8),
                          byte_mask(address % 8, kSize),
                          kIsWrite,
                          __omnisan_thread.current_word & HotWord::kOwnerBits,
                          static_cast<u32>(pc),
                          thread->lane};
  const HotWord hot = load_hot(address);
  const bool is_usual = access.owner != 0 && (hot.unaddressable() & access.bytes) == 0;
  if (is_usual) [[likely]] {
    const Progress progress = record_quickly(hot, access, thread->clock, [&]() OMNISAN_INLINE_LAMBDA {
      thread->trace_small_access(pc, address, kSize, Trace::touch_of(kIsWrite, false));
    });
    if (progress != Progress::kRecorded) record_slowly(progress, address, kSize, kIsWrite, pc);
  }
  leave(*thread);
  return is_usual;
}

template <usize kSize, bool kIsWrite>
OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE u32 check_across_words(uptr address, uptr pc) {
  const Range range{address, address + kSize};
  const u64 current = __omnisan_thread.current_word;
  const Thread* thread = known_thread();
  for (uptr word = round_down(address, 8); word < range.end; word += 8) {
    const ByteMask bytes = bytes_in_range(word, range);
    if (((*hot_of(word) ^ current) & HotWord::must_match(bytes, kIsWrite)) == 0) continue;
    if (kIsWrite || thread == nullptr || !is_settled_in_lane(word, bytes, current, thread->lane))
      return check_fully(address, kSize, kAllChecks | (kIsWrite ? kWrites : 0), pc);
  }
  return finish<kSize, kIsWrite>(address);
}

template <usize kSize, bool kIsWrite>
OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE u32 record(uptr address, uptr pc) {
  if (record_simply<kSize, kIsWrite>(address, pc)) return finish<kSize, kIsWrite>(address);
  return check_fully(address, kSize, kAllChecks | (kIsWrite ? kWrites : 0), pc);
}

// Compiled code could not tell which bytes of a word were meant, or it found a poisoned value.
template <usize kSize, bool kIsWrite>
OMNISAN_INLINE u32 check(uptr address, uptr pc) {
  if constexpr (kSize <= 8) {
    if (address % 8 + kSize <= 8) [[likely]] {
      const u64 current = __omnisan_thread.current_word;
      const ByteMask bytes = byte_mask(address % 8, kSize);
      if (((*hot_of(address) ^ current) & HotWord::must_match(bytes, kIsWrite)) == 0)
        return finish<kSize, kIsWrite>(address);
      const Thread* thread = known_thread();
      if (!kIsWrite && thread != nullptr && is_settled_in_lane(round_down(address, 8), bytes, current, thread->lane))
        return finish<kSize, kIsWrite>(address);
      return record<kSize, kIsWrite>(address, pc);
    }
  }
  return check_across_words<kSize, kIsWrite>(address, pc);
}

}  // namespace

#define OMNISAN_SIZED_ACCESSES(size)                              \
  OMNISAN_RARE u32 __omnisan_load##size(uptr address) {           \
    return check<size, false>(address, OMNISAN_RETURN_ADDRESS()); \
  }                                                               \
  OMNISAN_RARE void __omnisan_store##size(uptr address) { check<size, true>(address, OMNISAN_RETURN_ADDRESS()); }

OMNISAN_SIZED_ACCESSES(1)
OMNISAN_SIZED_ACCESSES(2)
OMNISAN_SIZED_ACCESSES(4)
OMNISAN_SIZED_ACCESSES(8)
OMNISAN_SIZED_ACCESSES(16)

OMNISAN_RARE u32 __omnisan_access(uptr address, usize size, u32 access_flags) {
  return check_fully(address, size, access_flags, OMNISAN_RETURN_ADDRESS());
}

OMNISAN_RARE void __omnisan_stored_uninitialized(uptr address, usize size, u32 origin) {
  const Thread* thread = known_thread();
  const Origin stored{origin & Origin::kUsedBits};
  // An unset field that is copied again and again soon has a full chain.
  if (size == 8 && address % 8 == 0 && is_full_chain(stored) && thread != nullptr && can_hold_poison(*thread, address))
    return witness_word(address, stored);
  note_store_slowly(address, size, origin, OMNISAN_RETURN_ADDRESS());
}

OMNISAN_RARE u32 __omnisan_chain_origin(u32 origin) {
  const InRuntime inside;
  return inside.nested ? origin : chain_origin(inside.thread, OMNISAN_COMPILED_CALLER(), {origin}).id;
}

OMNISAN_RARE void __omnisan_used_uninitialized(u32 origin) {
  const InRuntime inside;
  if (!inside.nested) report_uninitialized_use(inside.thread, OMNISAN_COMPILED_CALLER(), {origin});
}

void __omnisan_mark_initialized(uptr address, usize size) {
  if (is_program_memory({address, address + size})) clear_shadow({address, address + size});
}

}  // namespace omnisan
