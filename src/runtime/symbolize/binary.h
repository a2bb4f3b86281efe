// Everything that is known about one executable or shared library, from wherever its debug information is kept.
#pragma once

#include "symbolize/dwarf/debug_info.h"
#include "symbolize/elf/debug_files.h"
#include "symbolize/elf/symbol_table.h"

namespace omnisan {

// Addresses are those of the file, before the loader adds its bias. Nothing is read before it is needed.
class Binary {
 public:
  // `file` is null if the binary itself is lost; its build id may still lead to a debug file.
  Binary(Arena& arena, const DebugFileFinder& finder, ElfFile* file, Bytes build_id)
      : arena_(arena), finder_(finder), file_(file), build_id_(build_id) {}

  Bytes build_id() const { return build_id_; }

  // From the binary's own table.
  std::optional<Symbol> own_symbol(u64 address);
  // From the tables that stripping has moved elsewhere: to the debug file, or into MiniDebugInfo.
  std::optional<Symbol> stripped_symbol(u64 address);

  // Null if there is none.
  dwarf::DebugInfo* debug_info();

 private:
  ElfFile* debug_file();
  std::optional<Symbol> find_symbol(Lazy<SymbolTable>& table, const ElfFile* file, u64 address);

  Arena& arena_;
  DebugFileFinder finder_;
  ElfFile* file_;
  Bytes build_id_;
  Lazy<ElfFile> debug_file_;
  Lazy<ElfFile> embedded_file_;
  Lazy<SymbolTable> own_symbols_;
  Lazy<SymbolTable> debug_symbols_;
  Lazy<SymbolTable> embedded_symbols_;
  Lazy<dwarf::DebugInfo> debug_info_;
};

}  // namespace omnisan
