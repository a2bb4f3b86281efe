#include "symbolize/dwarf/dwarf_file.h"

#include "base/text.h"

namespace omnisan::dwarf {

Sections Sections::of(const ElfFile& file, std::string_view suffix) {
  const auto section = [&](std::string_view name) {
    FixedText<32> full_name;
    return file.contents((full_name << ".debug_" << name << suffix).view());
  };
  return {.info = section("info"),
          .abbreviations = section("abbrev"),
          .strings = section("str"),
          .string_offsets = section("str_offsets"),
          .range_lists = section("rnglists"),
          .lines = section("line"),
          .line_strings = section("line_str"),
          .addresses = section("addr"),
          .ranges = section("ranges"),
          .unit_addresses = section("aranges")};
}

bool DwarfFile::list_next() {
  const u64 begin = unlisted_.offset();
  Encoding encoding;
  if (take_contribution(unlisted_, encoding).empty()) unlisted_.fail();
  return unlisted_.ok() && units_.push({{begin, unlisted_.offset()}});
}

bool DwarfFile::has_unit(usize number) {
  while (number >= units_.size()) {
    if (!list_next()) return false;
  }
  return true;
}

std::optional<usize> DwarfFile::unit_holding(u64 offset) {
  while (units_.empty() || offset >= units_.back().place.end) {
    if (!list_next()) return std::nullopt;
  }
  const auto ends_before = [&](const LazyUnit& lazy) { return lazy.place.end <= offset; };
  return std::partition_point(units_.begin(), units_.end(), ends_before) - units_.begin();
}

Unit* DwarfFile::unit(usize number) {
  if (!has_unit(number)) return nullptr;
  LazyUnit& lazy = units_[number];
  return lazy.unit.get(
      [&] { return Unit::parse(arena_, *this, sections_.info.slice(lazy.place.begin, lazy.place.size()), skeleton_); });
}

Entry DwarfFile::entry_at(u64 offset) {
  const std::optional<usize> number = unit_holding(offset);
  Unit* holder = number ? unit(*number) : nullptr;
  return holder == nullptr ? Entry() : holder->entry_at(offset - units_[*number].place.begin);
}

}  // namespace omnisan::dwarf
