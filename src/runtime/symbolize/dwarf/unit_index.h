// What one pass over a unit's entries finds: its functions with the calls inlined in them, its variables, or its names.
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

// The variables, the parameters and the definitions of classes, by their own names.
class NameIndex {
 public:
  NameIndex(Arena& arena, Unit& unit);

  void for_each_named(std::string_view name, FunctionRef<void(const Entry&)> visit);

 private:
  struct Named {
    u64 hash;
    u64 entry;
  };

  Unit& unit_;
  List<Named> named_;  // by hash
};

// Calls `visit` with each variable of `unit` that has a fixed address.
void for_each_variable(Unit& unit, FunctionRef<void(u64 address, const Entry&)> visit);

}  // namespace omnisan::dwarf
