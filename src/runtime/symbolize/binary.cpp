#include "symbolize/binary.h"

namespace omnisan {

ElfFile* Binary::debug_file() {
  return debug_file_.get([&]() -> ElfFile* {
    if (file_ != nullptr && file_->find(".debug_info") != nullptr) return file_;
    if (ElfFile* file = finder_.by_build_id(build_id_)) return file;
    return file_ == nullptr ? nullptr : finder_.by_debug_link(*file_);
  });
}

std::optional<Symbol> Binary::find_symbol(Lazy<SymbolTable>& table, const ElfFile* file, u64 address) {
  if (file == nullptr) return std::nullopt;
  const SymbolTable* symbols = table.get([&] { return arena_.make<SymbolTable>(arena_, *file); });
  return symbols == nullptr ? std::nullopt : symbols->find(address);
}

std::optional<Symbol> Binary::own_symbol(u64 address) { return find_symbol(own_symbols_, file_, address); }

std::optional<Symbol> Binary::stripped_symbol(u64 address) {
  if (debug_file() != file_) {
    if (std::optional<Symbol> symbol = find_symbol(debug_symbols_, debug_file(), address)) return symbol;
  }
  if (file_ == nullptr) return std::nullopt;
  return find_symbol(embedded_symbols_, embedded_file_.get([&] { return finder_.embedded_in(*file_); }), address);
}

dwarf::DebugInfo* Binary::debug_info() {
  using namespace dwarf;
  return debug_info_.get([&]() -> DebugInfo* {
    const ElfFile* file = debug_file();
    if (file == nullptr) return nullptr;
    const ElfFile* common = finder_.supplement_of(*file);
    auto* supplement = common == nullptr ? nullptr : arena_.make<DwarfFile>(arena_, Sections::of(*common));
    auto* units = arena_.make<DwarfFile>(arena_, Sections::of(*file), supplement);
    if (units == nullptr) return nullptr;
    const SplitUnits split_units(arena_, (file_ != nullptr ? file_ : file)->path(), file->path());
    return arena_.make<DebugInfo>(arena_, *units, split_units);
  });
}

}  // namespace omnisan
