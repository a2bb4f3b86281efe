// Spells a function's name from the namespaces and classes around its entry, for when its mangled name cannot be read.
#pragma once

#include "base/text.h"
#include "symbolize/dwarf/unit.h"

namespace omnisan::dwarf {

// Entries point to their children only, so it takes a pass over the unit to know what is around one.
class Nesting {
 public:
  Nesting(Arena& arena, Unit& unit);

  // The namespace, class or function around one of these. False at the top.
  Entry enclosing(const Entry& entry) const;

 private:
  struct Member {
    u64 entry;
    u64 enclosing;  // zero at the top
  };

  List<Member> members_;  // in the unit's order
};

// Appends nothing if `function` has no name.
void write_qualified_name(const Entry& function, Writer& out);

}  // namespace omnisan::dwarf
