// Split DWARF: finds the unit that a skeleton stands for, in the binary's package (.dwp) or in an object's own (.dwo).
#pragma once

#include "symbolize/dwarf/dwarf_file.h"

namespace omnisan::dwarf {

class SplitUnits {
 public:
  SplitUnits(Arena& arena, std::string_view binary_path, std::string_view debug_file_path)
      : arena_(arena), binary_path_(binary_path), debug_file_path_(debug_file_path) {}

  // Null if `skeleton` is an ordinary unit, or if no file has a unit with its id.
  Unit* find(Unit& skeleton);

 private:
  struct Package {
    Sections sections;
    Reader index;
  };

  Package* open_package();
  Unit* find_in_package(Unit& skeleton);
  Unit* find_in_object(Unit& skeleton, std::string_view directory, std::string_view name);
  Unit* find_in_sections(Unit& skeleton, const Sections& sections);

  Arena& arena_;
  std::string_view binary_path_;
  std::string_view debug_file_path_;
  Lazy<Package> package_;
};

}  // namespace omnisan::dwarf
