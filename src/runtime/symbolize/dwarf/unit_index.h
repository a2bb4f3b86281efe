// What one pass over a unit's entries finds: its functions with the calls inlined in them, or its variables.
#pragma once

#include "symbolize/dwarf/unit.h"
#include "symbolize/support/range_index.h"

namespace omnisan::dwarf {

class FunctionIndex {
 public:
  FunctionIndex(Arena& arena, Unit& unit);

  // Visits the innermost inlined call at `address` first, and the function that holds the code last.
  void for_each_function(u64 address, FunctionRef<void(const Entry&)> visit);

 private:
  static constexpr u32 kNoScope = ~u32{0};

  struct Scope {
    u64 entry;
    u32 inlined_into;  // always an earlier scope, or none
  };

  // Returns the scope that the entry's children are in.
  u32 add(const Entry& entry, u32 enclosing);

  Unit& unit_;
  List<Scope> scopes_;
  RangeIndex<u32> ranges_;
};

// Calls `visit` with each variable of `unit` that has a fixed address.
void for_each_variable(Unit& unit, FunctionRef<void(u64 address, const Entry&)> visit);

}  // namespace omnisan::dwarf
