// What the plugin tells the runtime about a module's global variables.
#pragma once

#include "abi/types.h"

namespace omnisan {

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
};

// The linker gathers a module's descriptions here, and drops each with its variable.
inline constexpr char kGlobalsSection[] = "omnisan_globals";

}  // namespace omnisan

// Rows as in entry_points.h. Each object file passes the ends of the whole section, so all but one call do nothing.
#define OMNISAN_GLOBAL_ENTRY_POINTS(ENTRY)                                              \
  ENTRY(USUAL, void, add_globals, const GuardedGlobal* begin, const GuardedGlobal* end) \
  ENTRY(USUAL, void, remove_globals, const GuardedGlobal* begin, const GuardedGlobal* end)
