// Finds the files to which a binary's debug information has been moved. Each is checked to be of the same build.
#pragma once

#include "symbolize/elf/elf_file.h"

namespace omnisan {

class DebugFileFinder {
 public:
  // `directories` are searched before /usr/lib/debug, and in the same way. They must outlive the finder.
  DebugFileFinder(Arena& arena, std::span<const std::string_view> directories)
      : arena_(arena), directories_(directories) {}

  // Each of these is null if nothing is found.
  ElfFile* by_build_id(Bytes build_id) const;
  ElfFile* by_debug_link(const ElfFile& binary) const;
  // The file into which dwz has moved what several debug files have in common.
  ElfFile* supplement_of(const ElfFile& debug_file) const;
  // MiniDebugInfo: a compressed ELF file inside the binary, with the symbols that the dynamic table lacks.
  ElfFile* embedded_in(const ElfFile& binary) const;

 private:
  template <typename Search>
  ElfFile* search_directories(const Search& search) const;
  ElfFile* open_build(std::string_view path, Bytes build_id) const;

  Arena& arena_;
  std::span<const std::string_view> directories_;
};

}  // namespace omnisan
