// A unit's source files, and the file, line and column of each of its instructions.
#pragma once

#include "symbolize/dwarf/unit.h"
#include "symbolize/support/range_index.h"

namespace omnisan::dwarf {

// The parts of a path, outermost first. An absolute part overrides those before it.
struct SourceFile {
  std::string_view base;
  std::string_view directory;
  std::string_view name;
};

struct SourcePlace {
  SourceFile file;
  u32 line = 0;
  u32 column = 0;
};

class LineTable {
 public:
  // Null if the header at the reader's position cannot be read.
  static LineTable* parse(Arena& arena, Unit& unit, Reader section);

  LineTable(Arena& arena, Unit& unit) : unit_(unit), directories_(arena), files_(arena), runs_(arena) {}

  SourceFile file(u64 number) const;
  std::optional<SourcePlace> find(u64 address);

 private:
  struct Name {
    Value text;
    u64 directory = 0;
  };

  struct Row {
    u64 address = 0;
    u32 file = 1;
    u32 line = 1;
    u32 column = 0;
    bool ends_sequence = false;
  };

  // The rows themselves would take several times the program's size. So only every few dozenth is kept, with the
  // place from which the program makes those after it.
  struct Run {
    Row first;
    u64 resume_at;
  };

  bool read_header(Reader table);
  void read_names(Reader& header, List<Name>& names);
  void read_old_names(Reader& header);
  void index_runs();
  // Runs the program until `row` is its next row. False at its end.
  bool next_row(Reader& program, Row& row) const;

  Unit& unit_;
  Encoding encoding_;
  u8 instruction_size_ = 1;
  i32 line_base_ = 0;
  u8 line_range_ = 1;
  u8 first_special_opcode_ = 1;
  Bytes operand_counts_;
  Reader program_;
  List<Name> directories_;
  List<Name> files_;
  RangeIndex<Run> runs_;
  bool indexed_ = false;
};

}  // namespace omnisan::dwarf
