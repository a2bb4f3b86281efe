// The DWARF sections of one file, and the units in them, each parsed when it is first needed.
#pragma once

#include "symbolize/dwarf/unit.h"
#include "symbolize/elf/elf_file.h"

namespace omnisan::dwarf {

struct Sections {
  Reader info;
  Reader abbreviations;
  Reader strings;
  Reader string_offsets;
  Reader range_lists;
  // Split units have none of these.
  Reader lines;
  Reader line_strings;
  Reader addresses;
  Reader ranges;
  Reader unit_addresses;

  // `suffix` is ".dwo" for the sections of split units.
  static Sections of(const ElfFile& file, std::string_view suffix = "");
};

class DwarfFile {
 public:
  // `supplement` is the file that dwz made, if any. `skeleton` is for a file of split units.
  DwarfFile(Arena& arena, const Sections& sections, DwarfFile* supplement = nullptr, Unit* skeleton = nullptr)
      : arena_(arena),
        sections_(sections),
        supplement_(supplement),
        skeleton_(skeleton),
        unlisted_(sections.info),
        units_(arena) {}

  const Sections& sections() const { return sections_; }
  DwarfFile* supplement() const { return supplement_; }

  // Units are numbered in the order of the section. These read no further into it than they must.
  bool has_unit(usize number);
  std::optional<usize> unit_holding(u64 offset);
  Unit* unit(usize number);
  Entry entry_at(u64 offset);
  u64 offset_of(usize number) const { return units_[number].place.begin; }

 private:
  struct LazyUnit {
    Range place;
    Lazy<Unit> unit;
  };

  bool list_next();

  Arena& arena_;
  Sections sections_;
  DwarfFile* supplement_;
  Unit* skeleton_;
  Reader unlisted_;
  List<LazyUnit> units_;
};

}  // namespace omnisan::dwarf
