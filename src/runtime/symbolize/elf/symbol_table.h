// The symbols of an ELF file, by address.
#pragma once

#include <optional>

#include "symbolize/elf/elf_file.h"

namespace omnisan {

struct Symbol {
  std::string_view name;
  u64 address = 0;
  u64 size = 0;
  std::string_view source;  // the source file's bare name, which only a local symbol has
  bool is_code = false;
};

class SymbolTable {
 public:
  // Reads the full table, or else the dynamic one.
  SymbolTable(Arena& arena, const ElfFile& file);

  // The last symbol at or before `address`, if it reaches that far. One without a size reaches its section's end.
  // Of aliases it is the largest, and then the last in the table.
  std::optional<Symbol> find(u64 address) const;

 private:
  struct Place {
    u64 address;
    u32 index;
    u32 source_name;
  };

  Elf64_Sym symbol_at(const Place& place) const;

  std::span<const ElfFile::Section> sections_;
  Reader symbols_;
  Reader names_;
  List<Place> places_;
};

}  // namespace omnisan
