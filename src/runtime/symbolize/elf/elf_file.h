// The sections and the identity of a 64-bit little-endian ELF file.
#pragma once

#include <elf.h>

#include "symbolize/elf/file_bytes.h"

namespace omnisan {

class ElfFile {
 public:
  // Null if it is no such file, or cannot be read.
  static ElfFile* open(Arena& arena, std::string_view path) { return parse(arena, open_file(arena, path)); }
  static ElfFile* parse(Arena& arena, const File& file);

  ElfFile(Arena& arena, const File& file, const Elf64_Ehdr& header);

  std::string_view path() const { return file_.path; }
  Reader bytes() const { return file_.bytes; }
  bool is_relocatable() const { return is_relocatable_; }
  Bytes build_id() const { return build_id_; }
  Bytes program_headers() const { return program_headers_; }

  struct Section {
    Elf64_Shdr header;
    std::string_view name;
  };
  std::span<const Section> sections() const { return sections_; }

  // Null unless the section is there and has contents.
  const Section* find(std::string_view name) const;

  // Each call starts a compressed section afresh, so keep the result.
  Reader contents(const Section& section) const;
  Reader contents(std::string_view name) const;

 private:
  void read_sections(const Elf64_Ehdr& header);

  Arena& arena_;
  File file_;
  bool is_relocatable_;
  List<Section> sections_;
  Bytes build_id_;
  Bytes program_headers_;
};

bool is_supported_elf(const Elf64_Ehdr& header);

// The GNU build id among the notes of one section or segment, if it is there.
Bytes find_build_id(Reader notes);

}  // namespace omnisan
