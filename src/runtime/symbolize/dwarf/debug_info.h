// Answers from a binary's DWARF, for which it reads only the units that the questions lead to.
#pragma once

#include "symbolize/dwarf/line_table.h"
#include "symbolize/dwarf/split_units.h"
#include "symbolize/dwarf/unit_index.h"

namespace omnisan::dwarf {

struct Frame {
  Entry function;  // false for code that has a line and no function, as assembly may
  SourcePlace place;
};

class DebugInfo {
 public:
  DebugInfo(Arena& arena, DwarfFile& file, const SplitUnits& split_units)
      : arena_(arena), file_(file), split_units_(split_units), code_(arena), variables_(arena), details_(arena) {}

  // Visits the frames at `address`, innermost first.
  void for_each_frame(u64 address, FunctionRef<void(const Frame&)> visit);

  // The variable that starts at `address`, and where it is declared.
  Entry variable_at(u64 address);
  std::optional<SourcePlace> find_variable(u64 address);

  // The number of the unit that has the code at `address`.
  std::optional<usize> find_unit(u64 address);
  // False past the last unit, and for those that a search through a vast binary would take too long to reach.
  bool is_worth_searching(usize number);
  // See NameIndex.
  void for_each_named(usize number, std::string_view name, FunctionRef<void(const Entry&)> visit);

 private:
  struct Details {
    Lazy<Unit> split_unit;
    Lazy<FunctionIndex> functions;
    Lazy<NameIndex> names;
  };

  void read_unit_addresses();
  Details* details(usize number);
  // The split unit where there is one, or else the unit itself.
  Unit* full_unit(usize number);

  Arena& arena_;
  DwarfFile& file_;
  SplitUnits split_units_;

  RangeIndex<u64> code_;  // to an offset in the unit
  bool read_unit_addresses_ = false;
  bool read_roots_ = false;

  RangeIndex<Entry> variables_;
  usize units_with_variables_read_ = 0;

  List<Details> details_;
};

}  // namespace omnisan::dwarf
