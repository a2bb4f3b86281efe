#include "symbolize/elf/elf_file.h"

#include "symbolize/elf/decompress.h"

namespace omnisan {

bool is_supported_elf(const Elf64_Ehdr& header) {
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
         header.e_ident[EI_DATA] == ELFDATA2LSB;
}

Bytes find_build_id(Reader notes) {
  while (!notes.at_end()) {
    const auto note = notes.read<Elf64_Nhdr>();
    const std::string_view owner = notes.take(round_up(note.n_namesz, 4)).string();
    if (note.n_type == NT_GNU_BUILD_ID && owner == "GNU") return notes.bytes(note.n_descsz);
    notes.skip(round_up(note.n_descsz, 4));
  }
  return {};
}

ElfFile* ElfFile::parse(Arena& arena, const File& file) {
  const auto header = file.bytes.at(0).read<Elf64_Ehdr>();
  return is_supported_elf(header) ? arena.make<ElfFile>(arena, file, header) : nullptr;
}

ElfFile::ElfFile(Arena& arena, const File& file, const Elf64_Ehdr& header)
    : arena_(arena),
      file_(file),
      is_relocatable_(header.e_type == ET_REL),
      sections_(arena),
      program_headers_(file.bytes.at(header.e_phoff).bytes(header.e_phnum * sizeof(Elf64_Phdr))) {
  if (header.e_shoff != 0) read_sections(header);
  for (const Section& section : sections_) {
    if (section.header.sh_type == SHT_NOTE && build_id_.empty()) build_id_ = find_build_id(contents(section));
  }
  // A file that has lost its section headers still says which build it is.
  for (Reader segments(program_headers_); build_id_.empty() && !segments.at_end();) {
    const auto segment = segments.read<Elf64_Phdr>();
    if (segment.p_type == PT_NOTE) build_id_ = find_build_id(file.bytes.slice(segment.p_offset, segment.p_filesz));
  }
}

void ElfFile::read_sections(const Elf64_Ehdr& header) {
  // Numbers that are too large for the file header stand in the first section's.
  Reader table = file_.bytes.at(header.e_shoff);
  const auto first = Reader(table).read<Elf64_Shdr>();
  const u64 count = header.e_shnum == 0 ? first.sh_size : header.e_shnum;
  const u64 names_index = header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx;
  if (count > table.remaining() / sizeof(Elf64_Shdr) || !sections_.reserve(count)) return;
  for (u64 index = 0; index < count; ++index) sections_.push({table.read<Elf64_Shdr>()});

  if (names_index >= count) return;
  const Reader names = contents(sections_[names_index]);
  for (Section& section : sections_) section.name = names.at(section.header.sh_name).string();
}

const ElfFile::Section* ElfFile::find(std::string_view name) const {
  for (const Section& section : sections_) {
    if (section.name == name && section.header.sh_type != SHT_NOBITS && section.header.sh_size != 0) return &section;
  }
  return nullptr;
}

Reader ElfFile::contents(const Section& section) const {
  const Elf64_Shdr& header = section.header;
  if (header.sh_type == SHT_NOBITS) return {};
  const Reader stored = file_.bytes.slice(header.sh_offset, header.sh_size);
  return (header.sh_flags & SHF_COMPRESSED) != 0 ? decompress_section(arena_, stored) : stored;
}

Reader ElfFile::contents(std::string_view name) const {
  const Section* section = find(name);
  return section == nullptr ? Reader() : contents(*section);
}

}  // namespace omnisan
