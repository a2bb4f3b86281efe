// The functions that code compiled for ThreadSanitizer calls for its accesses, and <sanitizer/tsan_interface_atomic.h>.
// Programs call them by hand, for what they do in assembly or in code that they hide from the checks.
#include <optional>

#include "access/access.h"
#include "entry/interpose.h"
#include "entry/out_parameters.h"
#include "platform/x86_64/wide_atomics.h"
#include "sync/atomics.h"

namespace omnisan {
namespace {

constexpr u32 kAnnouncedChecks = kChecksAddress | kChecksRace;

OMNISAN_INLINE Caller announcer() { return current_thread(), Caller::of(0, OMNISAN_RETURN_ADDRESS()); }

void announce_access(Caller caller, uptr address, usize size, u32 flags) {
  const Range range{address, address + size};
  if (!is_program_memory(range)) return;
  in_runtime([&](Thread& thread) { check_access(thread, {caller, range, kAnnouncedChecks | flags}); });
}

// The numbers are those of the __ATOMIC_ constants. GCC puts hints for lock elision into the higher bits.
u32 flags_of_order(int order) {
  switch (order & 7) {
    case __ATOMIC_RELAXED: return 0;
    case __ATOMIC_CONSUME:
    case __ATOMIC_ACQUIRE: return kAcquires;
    case __ATOMIC_RELEASE: return kReleases;
    default: return kAcquires | kReleases;
  }
}

template <typename T>
T compare_and_swap(volatile T* place, T expected, T wanted) {
  if constexpr (sizeof(T) <= 8) {
    return __sync_val_compare_and_swap(place, expected, wanted);
  } else {
    return compare_and_swap_wide(place, expected, wanted);
  }
}

template <typename T>
T load_whole(volatile T* place) {
  if constexpr (sizeof(T) <= 8) {
    return __atomic_load_n(place, __ATOMIC_SEQ_CST);
  } else {
    return compare_and_swap_wide(place, 0, 0);
  }
}

// Every operation is this one: `change` gives the new value for the old, or nothing to leave it. Returns the old value.
template <typename T, typename Change>
T operate(Caller caller, volatile T* place, u32 flags_if_changed, u32 flags_if_left, Change change) {
  load_whole(place);  // a fault must come now, while no lock is held
  const InRuntime inside;
  Access access{caller, {address_of(place), address_of(place + 1)}, kAnnouncedChecks | flags_if_changed, true};
  const u64 begun = inside.nested ? kNotLocked : begin_atomic(inside.thread, access);
  T old = load_whole(place);
  std::optional<T> wanted = change(old);
  for (T found; wanted && (found = compare_and_swap(place, old, *wanted)) != old;) wanted = change(old = found);
  if (!wanted) access.flags = kAnnouncedChecks | flags_if_left;
  end_atomic(inside.thread, access, begun);
  return old;
}

template <typename T>
T exchange_if_equal(Caller caller, volatile T* place, T expected, T wanted, int order, int failure_order) {
  return operate(caller, place, kReads | kWrites | flags_of_order(order),
                 kReads | (flags_of_order(failure_order) & kAcquires),
                 [&](T old) { return old == expected ? std::optional(wanted) : std::nullopt; });
}

}  // namespace

// The forms that take the place in the code get it from the stack like the others.
#define OMNISAN_ANNOUNCES(name, size, flags) \
  OMNISAN_EXPORT void __tsan_##name(uptr address) { announce_access(announcer(), address, size, flags); }

#define OMNISAN_ANNOUNCES_SIZE(size)               \
  OMNISAN_ANNOUNCES(read##size, size, 0)           \
  OMNISAN_ANNOUNCES(read##size##_pc, size, 0)      \
  OMNISAN_ANNOUNCES(unaligned_read##size, size, 0) \
  OMNISAN_ANNOUNCES(write##size, size, kWrites)    \
  OMNISAN_ANNOUNCES(write##size##_pc, size, kWrites) OMNISAN_ANNOUNCES(unaligned_write##size, size, kWrites)

OMNISAN_ANNOUNCES_SIZE(1)
OMNISAN_ANNOUNCES_SIZE(2)
OMNISAN_ANNOUNCES_SIZE(4)
OMNISAN_ANNOUNCES_SIZE(8)
OMNISAN_ANNOUNCES_SIZE(16)
OMNISAN_ANNOUNCES(vptr_read, sizeof(void*), 0)

#define OMNISAN_ANNOUNCES_RANGE(name, flags) \
  OMNISAN_EXPORT void __tsan_##name(uptr address, usize size) { announce_access(announcer(), address, size, flags); }

OMNISAN_ANNOUNCES_RANGE(read_range, 0)
OMNISAN_ANNOUNCES_RANGE(read_range_pc, 0)
OMNISAN_ANNOUNCES_RANGE(write_range, kWrites)
OMNISAN_ANNOUNCES_RANGE(write_range_pc, kWrites)

// A destructor that stores the table which is there already races with nothing.
OMNISAN_EXPORT void __tsan_vptr_update(void* const* place, void* table) {
  if (*place != table) announce_access(announcer(), address_of(place), sizeof table, kWrites);
}

// Stacks come from the shadow stack that compiled code keeps.
OMNISAN_EXPORT void __tsan_func_entry(void* /*caller*/) {}
OMNISAN_EXPORT void __tsan_func_exit() {}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define OMNISAN_MODIFIES(T, bits, name, new_value)                                       \
  OMNISAN_EXPORT T __tsan_atomic##bits##_##name(volatile T* place, T value, int order) { \
    return operate(announcer(), place, kReads | kWrites | flags_of_order(order), 0,      \
                   [=]([[maybe_unused]] T old) { return std::optional<T>(new_value); }); \
  }

#define OMNISAN_COMPARES(T, bits, name)                                                                \
  OMNISAN_EXPORT int __tsan_atomic##bits##_##name(volatile T* place, T* expected, T wanted, int order, \
                                                  int failure_order) {                                 \
    const T old = exchange_if_equal(announcer(), place, *expected, wanted, order, failure_order);      \
    if (old == *expected) return 1;                                                                    \
    give_result(expected, old);                                                                        \
    return 0;                                                                                          \
  }

// The types are signed, as in the header: a caller relies on how a narrow result is widened.
#define OMNISAN_ATOMICS(T, bits)                                                                                  \
  OMNISAN_EXPORT T __tsan_atomic##bits##_load(volatile T* place, int order) {                                     \
    const u32 flags = kReads | (flags_of_order(order) & kAcquires);                                               \
    return operate(announcer(), place, flags, flags, [](T) { return std::optional<T>(); });                       \
  }                                                                                                               \
  OMNISAN_EXPORT void __tsan_atomic##bits##_store(volatile T* place, T value, int order) {                        \
    operate(announcer(), place, kWrites | (flags_of_order(order) & kReleases), 0,                                 \
            [=](T) { return std::optional(value); });                                                             \
  }                                                                                                               \
  OMNISAN_MODIFIES(T, bits, exchange, value)                                                                      \
  OMNISAN_MODIFIES(T, bits, fetch_add, static_cast<__uint128_t>(old) + value)                                     \
  OMNISAN_MODIFIES(T, bits, fetch_sub, static_cast<__uint128_t>(old) - value)                                     \
  OMNISAN_MODIFIES(T, bits, fetch_and, (old & value))                                                             \
  OMNISAN_MODIFIES(T, bits, fetch_or, old | value)                                                                \
  OMNISAN_MODIFIES(T, bits, fetch_xor, old ^ value)                                                               \
  OMNISAN_MODIFIES(T, bits, fetch_nand, ~(old & value))                                                           \
  OMNISAN_COMPARES(T, bits, compare_exchange_strong)                                                              \
  OMNISAN_COMPARES(T, bits, compare_exchange_weak)                                                                \
  OMNISAN_EXPORT T __tsan_atomic##bits##_compare_exchange_val(volatile T* place, T expected, T wanted, int order, \
                                                              int failure_order) {                                \
    return exchange_if_equal(announcer(), place, expected, wanted, order, failure_order);                         \
  }

OMNISAN_ATOMICS(signed char, 8)
OMNISAN_ATOMICS(short, 16)
OMNISAN_ATOMICS(int, 32)
OMNISAN_ATOMICS(long, 64)
OMNISAN_ATOMICS(__uint128_t, 128)
// NOLINTEND(bugprone-macro-parentheses)

OMNISAN_EXPORT void __tsan_atomic_thread_fence(int order) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  in_runtime([&](Thread& thread) { note_fence(thread, flags_of_order(order)); });
}

// The call itself is all the fence that a compiler needs.
OMNISAN_EXPORT void __tsan_atomic_signal_fence(int /*order*/) {}

}  // namespace omnisan
