// A running process's mappings and resident pages, as the kernel shows them without stopping it.
#pragma once

#include <filesystem>
#include <span>

#include "tools/cli/mem/snapshot.h"

namespace omnisan::mem {

class AddressSpace {
 public:
  explicit AddressSpace(int pid);

  // True if the process has gone, or forbids looking.
  bool empty() const { return mappings_.empty(); }
  bool maps_inode(u64 inode) const;

  // The whole address space in rising order, cut where the tracker's `regions` begin and end. The resident sizes
  // add up to the kernel's.
  std::vector<Area> divide(std::span<const track::Region> regions) const;

 private:
  struct Mapping {
    Area area;
    u64 offset = 0;
    u64 inode = 0;
    bool reserves_nothing = false;  // MAP_NORESERVE
  };

  void read_mappings();
  std::vector<Area> modules() const;

  std::filesystem::path folder_;
  std::vector<Mapping> mappings_;
};

// What the tracker alone knows, in rising order.
std::vector<Area> areas_of(std::span<const track::Region> regions);

}  // namespace omnisan::mem
