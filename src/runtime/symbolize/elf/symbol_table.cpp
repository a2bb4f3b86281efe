#include "symbolize/elf/symbol_table.h"

#include "base/containers/sort.h"

namespace omnisan {
namespace {

bool names_an_address(const Elf64_Sym& symbol, std::span<const ElfFile::Section> sections) {
  const unsigned type = ELF64_ST_TYPE(symbol.st_info);
  return (type == STT_FUNC || type == STT_OBJECT || type == STT_NOTYPE || type == STT_GNU_IFUNC) &&
         symbol.st_name != 0 && symbol.st_shndx < sections.size() &&
         (sections[symbol.st_shndx].header.sh_flags & SHF_ALLOC) != 0;
}

}  // namespace

SymbolTable::SymbolTable(Arena& arena, const ElfFile& file) : sections_(file.sections()), places_(arena) {
  const ElfFile::Section* table = file.find(".symtab");
  if (table == nullptr) table = file.find(".dynsym");
  if (table == nullptr || table->header.sh_link >= sections_.size()) return;
  symbols_ = file.contents(*table);
  names_ = file.contents(sections_[table->header.sh_link]);

  places_.reserve(symbols_.size() / sizeof(Elf64_Sym));
  Reader reader = symbols_;
  u32 source_name = 0;
  for (u32 index = 0; !reader.at_end(); ++index) {
    const auto symbol = reader.read<Elf64_Sym>();
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FILE) source_name = symbol.st_name;
    if (!names_an_address(symbol, sections_)) continue;
    places_.push({symbol.st_value, index, ELF64_ST_BIND(symbol.st_info) == STB_LOCAL ? source_name : 0});
  }
  sort(places_, [](const Place& a, const Place& b) {
    return a.address != b.address ? a.address < b.address : a.index < b.index;
  });
}

Elf64_Sym SymbolTable::symbol_at(const Place& place) const {
  return symbols_.at(place.index * sizeof(Elf64_Sym)).read<Elf64_Sym>();
}

std::optional<Symbol> SymbolTable::find(u64 address) const {
  const Place* after = std::partition_point(places_.begin(), places_.end(),
                                            [&](const Place& place) { return place.address <= address; });
  if (after == places_.begin()) return std::nullopt;
  const Place* best = after - 1;
  for (const Place* alias = best; alias != places_.begin() && alias[-1].address == best->address; --alias) {
    // A sanitizer's second name for a function that it defines is not the one that people know.
    const Elf64_Sym chosen = symbol_at(*best);
    const bool is_second_name = std::string_view(names_.at(chosen.st_name).string()).starts_with("__interceptor_");
    if (symbol_at(alias[-1]).st_size > chosen.st_size || is_second_name) best = alias - 1;
  }

  const Elf64_Sym symbol = symbol_at(*best);
  const Elf64_Shdr& section = sections_[symbol.st_shndx].header;
  const bool reaches =
      symbol.st_size != 0 ? address - symbol.st_value < symbol.st_size : address - section.sh_addr < section.sh_size;
  if (!reaches) return std::nullopt;
  return Symbol{names_.at(symbol.st_name).string(), symbol.st_value, symbol.st_size,
                names_.at(best->source_name).string(), (section.sh_flags & SHF_EXECINSTR) != 0};
}

}  // namespace omnisan
