// The effects of contracts, which compiled code applies around its calls of prebuilt functions.
#include "access/contracts.h"

#include <sys/uio.h>

#include <cerrno>
#include <climits>

#include "access/formats.h"
#include "address/address.h"
#include "address/hidden_state.h"
#include "entry/compiled/entry_points.h"
#include "entry/libc/threading/threads.h"
#include "entry/llvm_api/fuzzer_hooks.h"
#include "entry/llvm_api/msan_interface.h"
#include "entry/quick_ranges.h"
#include "platform/cxx_library/exceptions.h"
#include "platform/cxx_library/streams.h"
#include "shadow/memory_state.h"
#include "sync/sync.h"

namespace omnisan {
namespace {

// A field of a structure at null is no address either.
bool is_address(uptr address) { return address >= kPageSize && is_program_memory(address); }

struct Call {
  Access access_to(Range range, u32 more_flags = 0) const {
    const u32 disabled = library_value_checks_disabled != 0 ? kChecksValue : 0U;
    return {Caller::compiled(pc), range, (flags | more_flags) & ~disabled, false, function};
  }

  template <typename Apply>
  OMNISAN_INLINE void apply(Range range, Apply how, u32 more_flags = 0) const {
    if (is_plainly_fine(range, flags | more_flags)) return;
    if (is_address(range.begin) && static_cast<i64>(range.size()) > 0) apply_fully(range, how, more_flags);
  }

  OMNISAN_INLINE bool is_plainly_fine(Range range, u32 all_flags) const {
    const bool writes = (all_flags & kWrites) != 0;
    if (!has_planes(range) || ((all_flags & (kWrites | kChecksValue)) != 0 && is_poisoned(range))) return false;
    if ((all_flags & kChecksRace) == 0) return passes_unseen(range, writes, __omnisan_thread.current_word);
    return writes ? passes_quickly<true>(range, pc) : passes_quickly<false>(range, pc);
  }

  template <typename Apply>
  OMNISAN_NOINLINE void apply_fully(Range range, Apply how, u32 more_flags = 0) const {
    const Access access = access_to(range, more_flags);
    const InRuntime inside;
    if (!inside.nested) {
      how(inside.thread, access);
    } else if (access.writes()) {
      __omnisan_mark_initialized(range.begin, range.size());
    }
  }

  void apply_format(FormatAccess kind, Range range) const {
    if (kind == FormatAccess::kMayWrite) return __omnisan_mark_initialized(range.begin, range.size());
    apply(range, apply_scan, kind == FormatAccess::kWrites ? kWrites : 0U);
  }

  uptr pc;
  const char* function;
  u32 flags;
};

OMNISAN_NOINLINE void check_comparison(Call call, uptr left, uptr right, usize limit, Comparison kind) {
  if (!is_address(left) || !is_address(right)) return;
  if (has_fuzzer_hooks()) show_comparison(call.pc, left, right, limit, kind);
  if (kind != Comparison::kBytes || !options.strict_memcmp) {
    const usize size = compared_size(left, right, limit, kind);
    for (const uptr side : {left, right}) call.apply({side, side + size}, apply_scan);
    return;
  }
  // memcmp may read all the bytes, but its result depends only on those up to the first difference.
  for (const uptr side : {left, right}) {
    bool poisoned = false;
    call.apply({side, side + limit}, [&](Thread& thread, const Access& access) {
      poisoned = check_access(thread, access) && is_poisoned(access.range);
    });
    if (!poisoned) continue;
    Call{call.pc, call.function, call.flags & kChecksValue}.apply(
        {side, side + compared_size(left, right, limit, kind)}, apply_access);
  }
}

}  // namespace

#define OMNISAN_CALL() (Call{OMNISAN_RETURN_ADDRESS(), function, flags})

usize __omnisan_contract_length(uptr text, usize limit, u32 width) {
  return is_address(text) ? string_length(text, limit, width) : 0;
}

usize __omnisan_contract_digits(uptr text, usize base, u32 width) {
  return is_address(text) ? numeral_length(text, base, width) : 0;
}

i64 __omnisan_contract_load(uptr address, u32 size) {
  if (!is_address(address)) return 0;
  if (size == 2) return load_unaligned<std::int16_t>(pointer_to(address));
  return size == 4 ? load_unaligned<i32>(pointer_to(address)) : load_unaligned<i64>(pointer_to(address));
}

i64 __omnisan_contract_errno() { return errno; }

uptr __omnisan_contract_exception(uptr globals) { return caught_exception(globals); }

void __omnisan_contract_range(const char* function, u32 flags, uptr address, usize size) {
  OMNISAN_CALL().apply({address, address + size}, apply_access);
}

void __omnisan_contract_string(const char* function, u32 flags, uptr text, usize limit, u32 width) {
  if (is_address(text)) OMNISAN_CALL().apply(string_range(text, limit, width), apply_scan);
}

void __omnisan_contract_vector(const char* function, u32 flags, uptr vector, usize count, usize limit) {
  if (!is_address(vector) || count > IOV_MAX) return;
  const Call call = OMNISAN_CALL();
  for (const iovec& part : std::span(pointer_to<iovec>(vector), count)) {
    Call{call.pc, function, flags & ~kWrites}.apply({address_of(&part), address_of(&part + 1)}, apply_access);
    const usize size = std::min(part.iov_len, limit);
    call.apply({address_of(part.iov_base), address_of(part.iov_base) + size}, apply_access);
    limit -= size;
  }
}

void __omnisan_contract_compare(const char* function, u32 flags, uptr left, uptr right, usize limit, u32 comparison) {
  const Call call = OMNISAN_CALL();
  const auto kind = static_cast<Comparison>(comparison);
  if (kind == Comparison::kBytes && (flags & kChecksRace) != 0 && !has_fuzzer_hooks() &&
      reads_quickly({left, left + limit}, call.pc) && reads_quickly({right, right + limit}, call.pc)) {
    return;
  }
  check_comparison(call, left, right, limit, kind);
}

void __omnisan_contract_disjoint(const char* function, u32 flags, uptr to, usize to_size, uptr from, usize from_size) {
  const Range target{to, to + to_size};
  const Range source{from, from + from_size};
  if (!is_address(to) || source.empty() || !target.overlaps(source) || (flags & kChecksAddress) == 0) return;
  OMNISAN_CALL().apply_fully(target, [&](Thread& thread, const Access& write) {
    // A range that runs into the other's object has been reported as an overflow.
    const auto fits = [](Range range) { return is_program_memory(range) && first_unaddressable(range) == range.end; };
    if (fits(target) && fits(source)) report_overlap(thread, write, source);
  });
}

void __omnisan_contract_print(const char* function, u32 flags, uptr format, uptr arguments, usize count, u32 width) {
  if (!is_address(format)) return;
  const Call call = OMNISAN_CALL();
  call.apply(string_range(format, kNoLimit, width), apply_scan);
  visit_printed({format, width, arguments, count},
                [&](FormatAccess kind, Range range) { call.apply_format(kind, range); });
}

void __omnisan_contract_scan(const char* function, u32 flags, uptr format, uptr arguments, usize count, u32 width,
                             usize assigned) {
  if (!is_address(format)) return;
  const Call call = OMNISAN_CALL();
  call.apply(string_range(format, kNoLimit, width), apply_scan);
  visit_scanned({format, width, arguments, count}, static_cast<i64>(assigned),
                [&](FormatAccess kind, Range range) { call.apply_format(kind, range); });
}

void __omnisan_contract_state(const char* function, u32 flags, u64 key, const char* name, u32 is_locked) {
  if (key == 0 || !tracking_races()) return;
  const Call call = OMNISAN_CALL();
  in_runtime([&](Thread& thread) {
    Access access = call.access_to(place_of_hidden_state(key, name));
    access.atomic = is_locked != 0;
    check_access(thread, access);
  });
}

void __omnisan_contract_stream(const char* function, u32 flags, uptr stream) {
  if (!is_address(stream)) return;
  const Call call = OMNISAN_CALL();
  const Range table_pointer{stream, stream + sizeof(void*)};
  Call{call.pc, function, flags & kChecksAddress}.apply(table_pointer, apply_access);
  if (tracking_races() && is_addressable(table_pointer))
    call.apply(unlocked_position_of(stream), apply_access, kWrites);
}

void __omnisan_contract_seek(uptr whole, uptr part, usize whole_size, usize part_size, u32 comparison, uptr found) {
  if (whole == 0) return;
  show_search(OMNISAN_RETURN_ADDRESS(), {whole, whole + whole_size}, {part, part + part_size},
              static_cast<Comparison>(comparison), found);
}

void __omnisan_contract_renew(uptr address, usize size) {
  if (is_address(address)) in_runtime([&](Thread&) { renew({address, address + size}); });
}

void __omnisan_contract_acquire(uptr address) {
  if (is_address(address) && tracking_races()) in_runtime([&](Thread& thread) { acquire_at(thread, address); });
}

void __omnisan_contract_release(uptr address) {
  if (is_address(address) && tracking_races()) in_runtime([&](Thread& thread) { release_at(thread, address); });
}

void __omnisan_contract_release_at_exit(uptr address) {
  if (is_address(address)) release_at_thread_exit(address);
}

}  // namespace omnisan
