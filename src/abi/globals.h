// What the plugin tells the runtime about a module's global variables.
#pragma once

#include "abi/types.h"

namespace omnisan {

enum GlobalFlags : u64 {
  kIsConstructed = 1 << 0,  // code runs to construct or to destroy it
  // `storage` is a function that returns the calling thread's storage.
  kIsThreadLocal = 1 << 1,
};

// A variable with an unaddressable gap on each side. All fields are 64 bits wide, as in local_variables.h.
struct GuardedGlobal {
  constexpr Range range() const { return {storage + offset, storage + offset + size}; }
  constexpr Range with_gaps() const { return {storage, storage + storage_size}; }

  uptr storage;
  u64 storage_size;
  u64 offset;
  u64 size;
  const char* name;
  const char* file;
  u64 line;
  u64 flags;  // GlobalFlags
  // Where the loader has bound its name, if no other module may define that. Otherwise zero.
  uptr symbol;
  // Names its object file, if the initialisers of that give it its value. Otherwise zero.
  uptr initialized_by;
};

// The linker gathers a module's descriptions here, and drops each with its variable.
inline constexpr char kGlobalsSection[] = "omnisan_globals";

}  // namespace omnisan

// Rows as in entry_points.h.
// clang-format off
#define OMNISAN_GLOBAL_ENTRY_POINTS(ENTRY)                                              \
  /* Each object file passes the ends of the whole section, so all but one call do nothing. */ \
  ENTRY(USUAL, void, add_globals, const GuardedGlobal* begin, const GuardedGlobal* end) \
  ENTRY(USUAL, void, remove_globals, const GuardedGlobal* begin, const GuardedGlobal* end) \
  /* Around each function that runs initialisers of an object file. */ \
  ENTRY(USUAL, void, begin_initializers, uptr object_file) \
  ENTRY(USUAL, void, end_initializers, void)
// clang-format on
