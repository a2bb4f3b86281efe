#include "symbolize/dwarf/debug_info.h"

namespace omnisan::dwarf {
namespace {

SourceFile file_named_by(const Entry& entry, Attribute attribute) {
  const Value number = entry.value(attribute);
  const LineTable* table = number ? entry.unit->line_table() : nullptr;
  return table == nullptr ? SourceFile() : table->file(number.number);
}

u32 number_of(const Entry& entry, Attribute attribute) { return entry.value(attribute).number; }

}  // namespace

// .debug_aranges, which GCC writes and clang does not.
void DebugInfo::read_unit_addresses() {
  for (Reader section = file_.sections().unit_addresses; !section.at_end();) {
    Encoding encoding;
    Reader set = take_contribution(section, encoding);
    const u16 version = set.read<u16>();
    const u64 unit_offset = set.number(encoding.offset_size);
    if (version != 2 || set.read<u8>() != sizeof(u64)) return;
    set.skip(set.remaining() % (2 * sizeof(u64)));  // the size of a segment selector, and padding
    while (!set.at_end()) {
      const u64 begin = set.read<u64>();
      const Range range{begin, begin + set.read<u64>()};
      if (is_live(range)) code_.add(range, unit_offset);
    }
  }
}

// Several units may claim an inline function's one copy, which is the first one's.
std::optional<usize> DebugInfo::find_unit(u64 address) {
  if (!std::exchange(read_unit_addresses_, true)) read_unit_addresses();
  if (code_.find(address) == nullptr && !std::exchange(read_roots_, true)) {
    for (usize number = 0; file_.has_unit(number); ++number) {
      Unit* unit = file_.unit(number);
      if (unit != nullptr) unit->root().for_each_range([&](Range range) { code_.add(range, file_.offset_of(number)); });
    }
  }
  const u64* offset = code_.find(address);
  return offset == nullptr ? std::nullopt : file_.unit_holding(*offset);
}

DebugInfo::Details* DebugInfo::details(usize number) {
  while (details_.size() <= number) {
    if (!details_.push({})) return nullptr;
  }
  return &details_[number];
}

Unit* DebugInfo::full_unit(usize number) {
  Unit* unit = file_.unit(number);
  if (unit == nullptr || details(number) == nullptr) return nullptr;
  Unit* split = details(number)->split_unit.get([&] { return split_units_.find(*unit); });
  return split != nullptr ? split : unit;
}

void DebugInfo::for_each_frame(u64 address, FunctionRef<void(const Frame&)> visit) {
  const std::optional<usize> number = find_unit(address);
  Unit* unit = number ? full_unit(*number) : nullptr;
  if (unit == nullptr) return;
  LineTable* lines = unit->line_table();
  const std::optional<SourcePlace> innermost = lines == nullptr ? std::nullopt : lines->find(address);

  bool has_function = false;
  SourcePlace place = innermost.value_or(SourcePlace());
  if (auto* functions = details(*number)->functions.get([&] { return arena_.make<FunctionIndex>(arena_, *unit); })) {
    functions->for_each_function(address, [&](const Entry& function) {
      has_function = true;
      visit({function, place});
      place = {file_named_by(function, Attribute::kCallFile), number_of(function, Attribute::kCallLine),
               number_of(function, Attribute::kCallColumn)};
    });
  }
  if (!has_function && innermost) visit({.place = *innermost});
}

// A skeleton is small, and says nothing of the size of its split unit.
bool DebugInfo::is_worth_searching(usize number) {
  constexpr usize kMostUnits = 2000;
  return number < kMostUnits && file_.has_unit(number) && file_.offset_of(number) < 128 * kMiB;
}

void DebugInfo::for_each_named(usize number, std::string_view name, FunctionRef<void(const Entry&)> visit) {
  Unit* unit = full_unit(number);
  if (unit == nullptr) return;
  if (auto* names = details(number)->names.get([&] { return arena_.make<NameIndex>(arena_, *unit); }))
    names->for_each_named(name, visit);
}

// No table leads from a variable to its unit, so units are read until one has it: twice as many each time, which
// keeps the sorting between the searches cheap.
Entry DebugInfo::variable_at(u64 address) {
  const auto any = [](const Entry&, const Entry&) { return false; };
  usize& next = units_with_variables_read_;
  while (variables_.find(address, any) == nullptr) {
    if (!file_.has_unit(next)) return {};
    for (const usize end = 2 * next + 1; next < end && file_.has_unit(next); ++next) {
      Unit* unit = full_unit(next);
      if (unit == nullptr) continue;
      for_each_variable(*unit, [&](u64 start, const Entry& entry) { variables_.add({start, start + 1}, entry); });
    }
  }
  return *variables_.find(address, any);
}

std::optional<SourcePlace> DebugInfo::find_variable(u64 address) {
  const Entry variable = variable_at(address);
  if (!variable) return std::nullopt;
  return SourcePlace{file_named_by(variable.holder_of(Attribute::kDeclarationFile), Attribute::kDeclarationFile),
                     number_of(variable.holder_of(Attribute::kDeclarationLine), Attribute::kDeclarationLine)};
}

}  // namespace omnisan::dwarf
