// The addresses that an entry covers: a pair of bounds, or a list in the format of DWARF 4 or of DWARF 5.
#include "symbolize/dwarf/dwarf_file.h"
#include "symbolize/dwarf/unit.h"

namespace omnisan::dwarf {
namespace {

enum class ListItem : u8 {
  kEnd = 0,
  kIndexedBase = 1,
  kIndexedBounds = 2,
  kIndexedStartAndLength = 3,
  kOffsets = 4,
  kBase = 5,
  kBounds = 6,
  kStartAndLength = 7,
};

// What the offsets of a list are added to. A unit's own base may be zero; one that a list sets to zero, or that a
// linker has set to nearly all ones, belongs to discarded code.
struct Base {
  u64 address;
  bool is_discarded = false;

  void set(u64 to) { *this = {to, to == 0 || to >= ~u64{1}}; }
  Range range(u64 begin, u64 end) const { return is_discarded ? Range{} : Range{address + begin, address + end}; }
};

}  // namespace

void Entry::for_each_range(FunctionRef<void(Range)> visit) const {
  if (!*this || !abbreviation->has_code) return;
  Value low;
  Value high;
  Value list;
  unit->for_each_value(*this, [&](Attribute attribute, const Value& value) {
    if (attribute == Attribute::kLowPc) low = value;
    if (attribute == Attribute::kHighPc) high = value;
    if (attribute == Attribute::kRanges) list = value;
    return !list && !(low && high);
  });
  if (list) return unit->for_each_listed_range(list, visit);
  const u64 begin = unit->address(low).value_or(0);
  const Range range{begin, unit->address(high).value_or(begin + high.number)};
  if (is_live(range)) visit(range);
}

void Unit::for_each_listed_range(const Value& list, FunctionRef<void(Range)> visit) const {
  if (encoding_.version < 5) {
    if (skeleton_ == nullptr) return read_range_pairs(file_.sections().ranges.at(list.number), visit);
    return read_range_pairs(skeleton_->file_.sections().ranges.at(skeleton_->split_ranges_base_ + list.number), visit);
  }
  const Reader& lists = file_.sections().range_lists;
  if (list.form != Form::kRangeListIndex) return read_range_list(lists.at(list.number), visit);
  Reader item = lists.at(range_lists_base_ + list.number * encoding_.offset_size);
  const u64 offset = item.number(encoding_.offset_size);
  if (item.ok()) read_range_list(lists.at(range_lists_base_ + offset), visit);
}

void Unit::read_range_list(Reader list, FunctionRef<void(Range)> visit) const {
  const auto number = [&] { return list.unsigned_leb128(); };
  const auto indexed = [&] { return indexed_address(number()); };
  const auto with_length = [&](u64 begin) { return Range{begin, begin + number()}; };
  for (Base base{base_address_};;) {
    Range range;
    switch (list.read<ListItem>()) {
      case ListItem::kIndexedBase: base.set(indexed()); break;
      case ListItem::kBase: base.set(list.read<u64>()); break;
      case ListItem::kIndexedBounds: range = {indexed(), indexed()}; break;
      case ListItem::kBounds: range = {list.read<u64>(), list.read<u64>()}; break;
      case ListItem::kIndexedStartAndLength: range = with_length(indexed()); break;
      case ListItem::kStartAndLength: range = with_length(list.read<u64>()); break;
      case ListItem::kOffsets: {
        const u64 begin = number();
        range = base.range(begin, number());
        break;
      }
      default: return;
    }
    if (is_live(range)) visit(range);
  }
}

void Unit::read_range_pairs(Reader list, FunctionRef<void(Range)> visit) const {
  constexpr u64 kSetsBase = ~u64{0};
  for (Base base{base_address_};;) {
    const u64 begin = list.read<u64>();
    const u64 end = list.read<u64>();
    if (begin == 0 && end == 0) return;
    if (begin == kSetsBase) {
      // Zero would end the list, so here the GNU linker marks discarded code with one.
      base.set(end == 1 ? 0 : end);
    } else if (const Range range = base.range(begin, end); is_live(range)) {
      visit(range);
    }
  }
}

}  // namespace omnisan::dwarf
