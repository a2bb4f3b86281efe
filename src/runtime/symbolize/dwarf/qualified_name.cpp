#include "symbolize/dwarf/qualified_name.h"

namespace omnisan::dwarf {
namespace {

bool qualifies_names(Tag tag) {
  return tag == Tag::kNamespace || tag == Tag::kClass || tag == Tag::kStructure || tag == Tag::kUnion ||
         tag == Tag::kSubprogram;
}

void write_name(const Entry& entry, Writer& out, int levels_left) {
  // A definition may stand outside its class, and then the declaration inside has the name.
  const Entry holder = entry.holder_of(Attribute::kName);
  const Entry named = holder ? holder : entry;
  const Nesting* nesting = levels_left == 0 ? nullptr : named.unit->nesting();
  if (const Entry outer = nesting == nullptr ? Entry() : nesting->enclosing(named)) {
    write_name(outer, out, levels_left - 1);
    out << "::";
  }
  if (holder) {
    out << holder.inherited_string(Attribute::kName);
  } else {
    out << (entry.abbreviation->tag == Tag::kNamespace ? "(anonymous namespace)" : "(anonymous class)");
  }
}

}  // namespace

Nesting::Nesting(Arena& arena, Unit& unit) : members_(arena) {
  unit.walk(u64{0}, [&](const Entry& entry, u64 enclosing) {
    if (!qualifies_names(entry.abbreviation->tag)) return enclosing;
    members_.push({entry.offset, enclosing});
    return entry.offset;
  });
}

Entry Nesting::enclosing(const Entry& entry) const {
  const Member* member = std::partition_point(members_.begin(), members_.end(),
                                              [&](const Member& earlier) { return earlier.entry < entry.offset; });
  const bool is_nested = member != members_.end() && member->entry == entry.offset && member->enclosing != 0;
  return is_nested ? entry.unit->entry_at(member->enclosing) : Entry();
}

void write_qualified_name(const Entry& function, Writer& out) {
  constexpr int kMostLevels = 32;
  if (function.holder_of(Attribute::kName)) write_name(function, out, kMostLevels);
}

}  // namespace omnisan::dwarf
