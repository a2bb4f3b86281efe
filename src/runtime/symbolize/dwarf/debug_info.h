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

  // Appends the frames at `address`, innermost first.
  void find_frames(u64 address, List<Frame>& frames);

  // Where the variable that starts at `address` is declared.
  std::optional<SourcePlace> find_variable(u64 address);

 private:
  struct Details {
    Lazy<Unit> split_unit;
    Lazy<FunctionIndex> functions;
  };

  std::optional<usize> find_unit(u64 address);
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
