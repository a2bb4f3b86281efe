#include "symbolize/dwarf/unit_index.h"

#include "abi/fnv.h"
#include "base/containers/sort.h"

namespace omnisan::dwarf {
namespace {

// Zero unless the expression is a plain address, which excludes thread-local variables.
u64 fixed_address(const Unit& unit, Bytes location) {
  enum Operation : u8 { kAddress = 0x03, kAddConstant = 0x23, kIndexedAddress = 0xa1, kGnuIndexedAddress = 0xfb };
  Reader expression(location);
  u64 address = 0;
  while (!expression.at_end()) {
    switch (expression.read<u8>()) {
      case kAddress: address = expression.read<u64>(); break;
      case kIndexedAddress:
      case kGnuIndexedAddress: address = unit.indexed_address(expression.unsigned_leb128()); break;
      case kAddConstant: address += expression.unsigned_leb128(); break;
      default: return 0;
    }
  }
  return address;
}

}  // namespace

FunctionIndex::FunctionIndex(Arena& arena, Unit& unit) : unit_(unit), scopes_(arena), ranges_(arena) {
  unit.walk(kNoScope, [&](const Entry& entry, u32 enclosing) {
    const Tag tag = entry.abbreviation->tag;
    return tag == Tag::kSubprogram || tag == Tag::kInlinedSubroutine ? add(entry, enclosing) : enclosing;
  });
}

u32 FunctionIndex::add(const Entry& entry, u32 enclosing) {
  // What is inlined into an abstract or a discarded function has no code either.
  const bool is_inlined = entry.abbreviation->tag == Tag::kInlinedSubroutine;
  if (is_inlined ? enclosing == kNoScope : !entry.abbreviation->has_code) return kNoScope;
  const u32 scope = scopes_.size();
  if (!scopes_.push({entry.offset, is_inlined ? enclosing : kNoScope})) return kNoScope;
  bool has_code = false;
  entry.for_each_range([&](Range range) {
    ranges_.add(range, scope);
    has_code = true;
  });
  return has_code || is_inlined ? scope : kNoScope;
}

void FunctionIndex::for_each_function(u64 address, FunctionRef<void(const Entry&)> visit) {
  const u32* innermost = ranges_.find(address, std::greater<>());
  if (innermost == nullptr) return;
  for (u32 scope = *innermost; scope != kNoScope; scope = scopes_[scope].inlined_into) {
    visit(unit_.entry_at(scopes_[scope].entry));
  }
}

NameIndex::NameIndex(Arena& arena, Unit& unit) : unit_(unit), named_(arena) {
  unit.walk(nullptr, [&](const Entry& entry, std::nullptr_t) {
    const Tag tag = entry.abbreviation->tag;
    if (tag != Tag::kVariable && tag != Tag::kParameter && !entry.is_class()) return nullptr;
    const Value name = entry.value(Attribute::kName);
    if (name && !entry.value(Attribute::kDeclaration)) named_.push({fnv1a(unit.string(name)), entry.offset});
    return nullptr;
  });
  sort(named_, [](const Named& first, const Named& second) { return first.hash < second.hash; });
}

void NameIndex::for_each_named(std::string_view name, FunctionRef<void(const Entry&)> visit) {
  for (const Named& named : std::ranges::equal_range(named_, fnv1a(name), {}, &Named::hash))
    visit(unit_.entry_at(named.entry));
}

void for_each_variable(Unit& unit, FunctionRef<void(u64 address, const Entry&)> visit) {
  unit.walk(nullptr, [&](const Entry& entry, std::nullptr_t) {
    if (entry.abbreviation->tag != Tag::kVariable) return nullptr;
    const u64 address = fixed_address(unit, entry.value(Attribute::kLocation).block());
    if (address != 0) visit(address, entry);
    return nullptr;
  });
}

}  // namespace omnisan::dwarf
