#include "symbolize/dwarf/unit.h"

#include "symbolize/dwarf/dwarf_file.h"
#include "symbolize/dwarf/line_table.h"
#include "symbolize/dwarf/qualified_name.h"

namespace omnisan::dwarf {

Value Entry::value(Attribute attribute) const {
  Value found;
  const auto is_wanted = [&](const Field& field) { return field.attribute == attribute; };
  if (!*this || std::none_of(abbreviation->fields.begin(), abbreviation->fields.end(), is_wanted)) return found;
  unit->for_each_value(*this, [&](Attribute candidate, const Value& value) {
    if (candidate == attribute) found = value;
    return !found;
  });
  return found;
}

Entry Entry::holder_of(Attribute attribute) const {
  constexpr int kLongestChain = 16;  // a damaged file may have a cycle
  Entry entry = *this;
  for (int step = 0; entry && step < kLongestChain; ++step) {
    if (entry.value(attribute)) return entry;
    const Value origin = entry.value(Attribute::kAbstractOrigin);
    entry = entry.unit->follow(origin ? origin : entry.value(Attribute::kSpecification));
  }
  return {};
}

std::string_view Entry::inherited_string(Attribute attribute) const {
  const Entry holder = holder_of(attribute);
  return holder ? holder.unit->string(holder.value(attribute)) : std::string_view();
}

std::string_view Entry::linkage_name() const {
  for (const Attribute attribute : {Attribute::kLinkageName, Attribute::kMipsLinkageName}) {
    if (const std::string_view name = inherited_string(attribute); !name.empty()) return name;
  }
  return inherited_string(Attribute::kName);
}

Entry Entry::type() const {
  const Entry holder = holder_of(Attribute::kType);
  return holder ? holder.unit->follow(holder.value(Attribute::kType)) : Entry();
}

bool Entry::is_class() const {
  return *this &&
         (abbreviation->tag == Tag::kClass || abbreviation->tag == Tag::kStructure || abbreviation->tag == Tag::kUnion);
}

void Entry::for_each_child(FunctionRef<void(const Entry&)> visit) const {
  if (*this) unit->for_each_child(*this, visit);
}

Unit* Unit::parse(Arena& arena, DwarfFile& file, Reader bytes, Unit* skeleton) {
  Encoding encoding;
  Reader header = take_contribution(bytes, encoding);
  encoding.version = header.read<u16>();
  auto type = UnitType::kCompile;
  if (encoding.version == 5) {
    type = header.read<UnitType>();
    encoding.address_size = header.read<u8>();
  }
  const Reader abbreviations = file.sections().abbreviations.at(header.number(encoding.offset_size));
  if (encoding.version < 5) encoding.address_size = header.read<u8>();
  const u64 split_id = type == UnitType::kSkeleton || type == UnitType::kSplitCompile ? header.read<u64>() : 0;
  if (!header.ok() || encoding.version < 2 || encoding.version > 5 || encoding.address_size != sizeof(u64) ||
      type == UnitType::kType || type == UnitType::kSplitType) {
    return nullptr;
  }

  const Reader entries = bytes.slice(0, bytes.offset()).at(bytes.offset() - header.remaining());
  auto* unit = arena.make<Unit>(arena, file, entries, abbreviations, encoding, skeleton);
  if (unit == nullptr || !unit->root()) return nullptr;
  unit->split_id_ = split_id;
  unit->read_bases();
  return unit;
}

Unit::Unit(Arena& arena, DwarfFile& file, Reader entries, Reader abbreviations, Encoding encoding, Unit* skeleton)
    : arena_(arena),
      file_(file),
      entries_(entries),
      encoding_(encoding),
      abbreviations_(arena, abbreviations, encoding),
      skeleton_(skeleton) {}

void Unit::read_bases() {
  if (skeleton_ != nullptr && encoding_.version == 5) {
    // A split unit's tables start right after their headers.
    const u64 length_size = encoding_.offset_size == 8 ? 12 : 4;
    string_offsets_base_ = length_size + 4;
    range_lists_base_ = length_size + 8;
  }
  Value low;
  for_each_value(root(), [&](Attribute attribute, const Value& value) {
    switch (attribute) {
      case Attribute::kLowPc: low = value; break;
      case Attribute::kAddressBase:
      case Attribute::kGnuAddressBase: address_base_ = value.number; break;
      case Attribute::kStringOffsetsBase: string_offsets_base_ = value.number; break;
      case Attribute::kRangeListsBase: range_lists_base_ = value.number; break;
      case Attribute::kGnuRangesBase: split_ranges_base_ = value.number; break;
      case Attribute::kGnuDwoId: split_id_ = value.number; break;
      default: break;
    }
    return true;
  });
  base_address_ = skeleton_ != nullptr ? skeleton_->base_address_ : address(low).value_or(0);
}

std::string_view Unit::compilation_directory() { return string(root().value(Attribute::kCompilationDirectory)); }

LineTable* Unit::line_table() {
  if (skeleton_ != nullptr) return skeleton_->line_table();
  return line_table_.get([&] {
    const Value offset = root().value(Attribute::kStatementList);
    return offset ? LineTable::parse(arena_, *this, file_.sections().lines.at(offset.number)) : nullptr;
  });
}

const Nesting* Unit::nesting() {
  return nesting_.get([&] { return arena_.make<Nesting>(arena_, *this); });
}

Entry Unit::entry_at(u64 offset) {
  Reader reader = entries_.at(offset);
  return read_entry(reader);
}

void Unit::for_each_child(const Entry& parent, FunctionRef<void(const Entry&)> visit) {
  Reader reader = entries_.at(parent.offset);
  usize depth = 0;
  do {
    if (const Entry entry = read_entry(reader)) {
      if (depth == 1) visit(entry);
      skip_values(reader, *entry.abbreviation);
      if (entry.abbreviation->has_children) ++depth;
    } else {
      --depth;
    }
  } while (depth != 0 && !reader.at_end());
}

std::string_view Unit::string(const Value& value) const {
  using enum Form;
  const Sections& sections = file_.sections();
  switch (value.form) {
    case kString: return {reinterpret_cast<const char*>(value.data), value.number};
    case kStringOffset: return sections.strings.at(value.number).string();
    case kLineStringOffset: return sections.line_strings.at(value.number).string();
    case kStringIndex:
    case kStringIndex1:
    case kStringIndex2:
    case kStringIndex3:
    case kStringIndex4:
    case kGnuStringIndex: {
      Reader item = sections.string_offsets.at(string_offsets_base_ + value.number * encoding_.offset_size);
      const u64 offset = item.number(encoding_.offset_size);
      return item.ok() ? sections.strings.at(offset).string() : std::string_view();
    }
    case kSupplementString:
    case kGnuSupplementString: {
      const DwarfFile* supplement = file_.supplement();
      return supplement == nullptr ? std::string_view() : supplement->sections().strings.at(value.number).string();
    }
    default: return {};
  }
}

u64 Unit::indexed_address(u64 index) const {
  if (skeleton_ != nullptr) return skeleton_->indexed_address(index);
  return file_.sections().addresses.at(address_base_ + index * sizeof(u64)).read<u64>();
}

std::optional<u64> Unit::address(const Value& value) const {
  using enum Form;
  switch (value.form) {
    case kAddress: return value.number;
    case kAddressIndex:
    case kAddressIndex1:
    case kAddressIndex2:
    case kAddressIndex3:
    case kAddressIndex4:
    case kGnuAddressIndex: return indexed_address(value.number);
    case kLlvmAddressIndexAndOffset: return indexed_address(value.number >> 32) + static_cast<u32>(value.number);
    default: return std::nullopt;
  }
}

Entry Unit::follow(const Value& reference) {
  using enum Form;
  switch (reference.form) {
    case kReference:
    case kReference1:
    case kReference2:
    case kReference4:
    case kReference8: return entry_at(reference.number);
    case kSectionReference: return file_.entry_at(reference.number);
    case kSupplementReference4:
    case kSupplementReference8:
    case kGnuSupplementReference:
      return file_.supplement() == nullptr ? Entry() : file_.supplement()->entry_at(reference.number);
    default: return {};
  }
}

}  // namespace omnisan::dwarf
