// The runtime's functions that check a call of a prebuilt function against its contract.
#pragma once

#include "abi/types.h"

namespace omnisan {

// How a comparison of two ranges ends, beside reaching its limit.
enum class Comparison : u32 { kBytes, kStrings, kCaselessStrings, kWideStrings };

// As the limit of a string or a vector.
inline constexpr usize kNoLimit = ~usize{0};

// As the count of a format's arguments: they are in a va_list. Otherwise they are an array of 64-bit words.
inline constexpr usize kInVaList = ~usize{0};

}  // namespace omnisan

// Rows as in entry_points.h. Each does nothing, and gives zero, if its first address is null: that is how a condition
// turns an effect off. A `width` is the size of a character.
// clang-format off
#define OMNISAN_CONTRACT_ENTRY_POINTS(ENTRY)                                                                            \
  ENTRY(USUAL, usize, contract_length, uptr text, usize limit, u32 width)                                               \
  ENTRY(USUAL, usize, contract_digits, uptr text, usize base, u32 width)                                                \
  ENTRY(USUAL, i64, contract_load, uptr address, u32 size)                                                              \
  ENTRY(USUAL, i64, contract_errno, void)                                                                               \
  /* The innermost exception that is being handled, given the result of __cxa_get_globals. */                           \
  ENTRY(USUAL, uptr, contract_exception, uptr globals)                                                                  \
  /* Accesses that `function` makes for its caller, with AccessFlags. A negative size is none. */                       \
  ENTRY(USUAL, void, contract_range, const char* function, u32 flags, uptr address, usize size)                         \
  ENTRY(USUAL, void, contract_string, const char* function, u32 flags, uptr text, usize limit, u32 width)               \
  ENTRY(USUAL, void, contract_vector, const char* function, u32 flags, uptr vector, usize count, usize limit)           \
  ENTRY(USUAL, void, contract_compare, const char* function, u32 flags, uptr left, uptr right, usize limit,             \
        u32 comparison)                                                                                                 \
  ENTRY(USUAL, void, contract_disjoint, const char* function, u32 flags, uptr to, usize to_size, uptr from,             \
        usize from_size)                                                                                                \
  ENTRY(USUAL, void, contract_print, const char* function, u32 flags, uptr format, uptr arguments, usize count,         \
        u32 width)                                                                                                      \
  ENTRY(USUAL, void, contract_scan, const char* function, u32 flags, uptr format, uptr arguments, usize count,          \
        u32 width, usize assigned)                                                                                      \
  /* State without an address. `key` is the hash of its name. One locked change does not race with another. */          \
  ENTRY(USUAL, void, contract_state, const char* function, u32 flags, u64 key, const char* name, u32 is_locked)         \
  ENTRY(USUAL, void, contract_stream, const char* function, u32 flags, uptr stream)                                     \
  /* Checks nothing, but tells a fuzzer what a search was for. Strings have no sizes. */                                \
  ENTRY(USUAL, void, contract_seek, uptr whole, uptr part, usize whole_size, usize part_size, u32 comparison,           \
        uptr found)                                                                                                     \
  ENTRY(USUAL, void, contract_renew, uptr address, usize size)                                                          \
  ENTRY(USUAL, void, contract_acquire, uptr address)                                                                    \
  ENTRY(USUAL, void, contract_release, uptr address)                                                                    \
  ENTRY(USUAL, void, contract_release_at_exit, uptr address)                                                            \
  /* Around a call that synchronises: through the clock of the library whose name has this hash, through the clock */   \
  /* at this address, or both. */                                                                                       \
  ENTRY(USUAL, void, enter_library, u64 name, uptr address)                                                             \
  ENTRY(USUAL, void, leave_library, u64 name, uptr address)                                                             \
  /* As resume_function, and ends the library call that the exception or the jump came out of. */                       \
  ENTRY(USUAL, void, landed, Activation* activation)
// clang-format on
