// The mappings of the process at one moment, for reading memory without faults.
#pragma once

#include "base/containers/vector.h"
#include "base/function_ref.h"

namespace omnisan {

class MemoryMap {
 public:
  struct Mapping {
    Range range;
    int protection;
    bool is_break;  // grown with brk
    bool is_private_file;
  };

  // Empty if /proc is not mounted.
  MemoryMap();
  ~MemoryMap();
  MemoryMap(const MemoryMap&) = delete;
  MemoryMap& operator=(const MemoryMap&) = delete;

  std::span<const Mapping> mappings() const { return mappings_; }
  std::span<const Mapping> overlapping(Range range) const;

  // Makes the live heap blocks that the program has protected readable, for as long as this object lives.
  void open_heap_blocks();

  void for_each_readable_part(Range range, FunctionRef<void(Range)> visit) const;

  // For a heap block. If it has whole pages, leaves out those that were never touched and those that are guards.
  void for_each_touched_part(Range range, FunctionRef<void(Range)> visit) const {
    round_up(range.begin, kPageSize) + kPageSize > range.end ? visit(range) : for_each_used_part(range, visit);
  }

  // Leaves out the pages that still show their file. They hold no pointer, and one behind the file's end would fault.
  void for_each_written_part(Range range, FunctionRef<void(Range)> visit) const;

 private:
  // Visits the runs of pages that are in memory or swapped out, and have none of the bits `unwanted`. Returns the part
  // about which the kernel did not tell.
  Range for_each_run(Range range, u64 unwanted, FunctionRef<void(Range)> visit) const;
  void open(Range range);
  void for_each_used_part(Range range, FunctionRef<void(Range)> visit) const;

  Vector<Mapping> mappings_;  // by address
  Vector<Mapping> opened_;
  long page_map_;
};

constexpr Range intersection(Range a, Range b) { return {std::max(a.begin, b.begin), std::min(a.end, b.end)}; }

}  // namespace omnisan
