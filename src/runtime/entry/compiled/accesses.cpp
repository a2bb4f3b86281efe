// Loads and stores whose inline check failed, and the values that they carry.
#include "access/access.h"
#include "entry/compiled/entry_points.h"
#include "entry/quick_ranges.h"
#include "race/load_stub_layout.h"
#include "race/race.h"
#include "uninit/uninit.h"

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

OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE void note_store_slowly(uptr address, usize size, u32 origin) {
  const InRuntime inside;
  if (inside.nested) return clear_shadow({address, address + size});
  note_poisoned_store(inside.thread, OMNISAN_COMPILED_CALLER(), {address, address + size}, {origin});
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

template <usize kSize>
OMNISAN_INLINE ByteMask bytes_at(uptr address) {
  return kSize == 8 ? 0xff : byte_mask(address % 8, kSize);
}

template <bool kIsWrite>
using Result = std::conditional_t<kIsWrite, void, u32>;

template <usize kSize, bool kIsWrite>
OMNISAN_KEEPS_REGISTERS OMNISAN_INLINE Result<kIsWrite> finish(uptr address) {
  if constexpr (!kIsWrite) {
    if (!is_poisoned({address, address + kSize})) return 0;
    OMNISAN_JUMP(heal_loaded<kSize>(address));
  }
}

template <usize kSize, bool kIsWrite>
OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE Result<kIsWrite> check_sized(uptr address) {
  return static_cast<Result<kIsWrite>>(
      check_fully(address, kSize, kAllChecks | (kIsWrite ? kWrites : 0), OMNISAN_RETURN_ADDRESS()));
}

template <usize kSize, bool kIsWrite>
OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE Result<kIsWrite> check_across_words(uptr address) {
  if (!passes_quickly<kIsWrite>({address, address + kSize}, OMNISAN_RETURN_ADDRESS()))
    OMNISAN_JUMP(check_sized<kSize, kIsWrite>(address));
  OMNISAN_JUMP(finish<kSize, kIsWrite>(address));
}

// An access within one word.
template <usize kSize, bool kIsWrite>
OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE Result<kIsWrite> record(uptr address) {
  Thread* thread = known_thread();
  if (!try_enter_to_record(thread)) OMNISAN_JUMP(check_sized<kSize, kIsWrite>(address));
  const uptr pc = OMNISAN_RETURN_ADDRESS();
  const WordAccess access = word_access(*thread, pc, address, bytes_at<kSize>(address), kIsWrite);
  const HotWord hot = load_hot(address);
  if ((hot.unaddressable() & access.bytes) != 0) {
    leave(*thread);
    OMNISAN_JUMP(check_sized<kSize, kIsWrite>(address));
  }
  if (!kIsWrite && is_constant(address)) {
    note_constant_read(*thread, access.word);
  } else {
    const Progress progress = record_quickly(hot, access, thread->clock, [&]() OMNISAN_INLINE_LAMBDA {
      thread->trace_small_access(pc, address, kSize, Trace::touch_of(kIsWrite, false));
    });
    if (progress != Progress::kRecorded) record_slowly(progress, address, kSize, kIsWrite, pc);
  }
  leave(*thread);
  OMNISAN_JUMP(finish<kSize, kIsWrite>(address));
}

// Compiled code cannot always tell which bytes of a word are meant, so the hot word may let it pass after all.
template <usize kSize>
OMNISAN_KEEPS_REGISTERS OMNISAN_INLINE void check_store(uptr address) {
  if (address % 8 + kSize > 8) OMNISAN_JUMP(check_across_words<kSize, true>(address));
  if (((load_hot(address).bits ^ __omnisan_thread.current_word) &
       HotWord::must_match(bytes_at<kSize>(address), true)) != 0)
    OMNISAN_JUMP(record<kSize, true>(address));
}

template <usize kSize>
OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE u32 go_on_loading(uptr address) {
  if (address % 8 + kSize > 8) OMNISAN_JUMP(check_across_words<kSize, false>(address));
  OMNISAN_JUMP(record<kSize, false>(address));
}

OMNISAN_KEEPS_REGISTERS void prepare_own_trace() { known_thread()->prepare_trace(); }
OMNISAN_KEEPS_REGISTERS void run_own_signal() { run_waiting_signal(*known_thread()); }

}  // namespace

#define OMNISAN_SIZED_ACCESSES(size)                                                                    \
  OMNISAN_RARE __attribute__((naked)) u32 __omnisan_load##size(uptr /*address*/) {                      \
    OMNISAN_LOAD_STUB(size, go_on_loading<size>, heal_loaded<size>, prepare_own_trace, run_own_signal); \
  }                                                                                                     \
  OMNISAN_RARE void __omnisan_store##size(uptr address) { OMNISAN_JUMP(check_store<size>(address)); }

OMNISAN_SIZED_ACCESSES(1)
OMNISAN_SIZED_ACCESSES(2)
OMNISAN_SIZED_ACCESSES(4)
OMNISAN_SIZED_ACCESSES(8)

OMNISAN_RARE u32 __omnisan_load16(uptr address) { OMNISAN_JUMP(check_across_words<16, false>(address)); }
OMNISAN_RARE void __omnisan_store16(uptr address) { OMNISAN_JUMP(check_across_words<16, true>(address)); }

OMNISAN_RARE u32 __omnisan_access(uptr address, usize size, u32 access_flags) {
  return check_fully(address, size, access_flags, OMNISAN_RETURN_ADDRESS());
}

OMNISAN_RARE void __omnisan_stored_uninitialized(uptr address, usize size, u32 origin) {
  const Thread* thread = known_thread();
  const Origin stored{origin & Origin::kUsedBits};
  // An unset field that is copied again and again soon has a settled chain.
  if (size == 8 && address % 8 == 0 && is_settled_chain(stored, OMNISAN_RETURN_ADDRESS()) && thread != nullptr &&
      can_hold_poison(*thread, address))
    return witness_word(address, stored);
  OMNISAN_JUMP(note_store_slowly(address, size, origin));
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
