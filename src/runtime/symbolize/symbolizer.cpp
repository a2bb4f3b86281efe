#include "symbolize/symbolizer.h"

#include "symbolize/demangle.h"
#include "symbolize/dwarf/qualified_name.h"
#include "symbolize/support/path.h"

namespace omnisan {

Binary* Symbolizer::add_binary(ElfFile* file, Bytes build_id) {
  return arena_.make<Binary>(arena_, finder_, file, arena_.copy(build_id));
}

std::span<const SourceFrame> Symbolizer::find_code(Binary& binary, u64 address) {
  found_.clear();
  frames_.clear();
  paths_.clear();
  if (dwarf::DebugInfo* debug_info = binary.debug_info())
    debug_info->for_each_frame(address, [&](const dwarf::Frame& frame) { found_.push(frame); });

  // The symbol comes before the debug information's name, since it also tells a function's copies apart.
  std::optional<Symbol> symbol = binary.own_symbol(address);
  if (!symbol && (found_.empty() || found_.back().function.linkage_name().empty())) {
    symbol = binary.stripped_symbol(address);
  }
  if (symbol && found_.empty()) found_.push({});

  for (auto& [function, place] : found_) {
    const bool inlined = &function != &found_.back().function;
    const bool has_symbol = symbol && !inlined;
    if (has_symbol && place.file.name.empty()) place.file.name = symbol->source;
    frames_.push({.function = readable_name(has_symbol ? symbol->name : function.linkage_name(), function),
                  .file = full_path(place.file),
                  .line = place.line,
                  .column = place.column,
                  .inlined = inlined});
  }
  return frames_;
}

std::optional<GlobalVariable> Symbolizer::find_data(Binary& binary, u64 address) {
  paths_.clear();
  std::optional<Symbol> symbol = binary.own_symbol(address);
  if (!symbol || symbol->size == 0) symbol = binary.stripped_symbol(address);
  if (!symbol || symbol->size == 0 || symbol->is_code) return std::nullopt;

  dwarf::DebugInfo* debug_info = binary.debug_info();
  const auto declared = debug_info == nullptr ? std::nullopt : debug_info->find_variable(symbol->address);
  const dwarf::SourcePlace place = declared.value_or(dwarf::SourcePlace{.file = {.name = symbol->source}});
  return GlobalVariable{.name = readable_name(symbol->name, {}),
                        .range = {symbol->address, symbol->address + symbol->size},
                        .file = full_path(place.file),
                        .line = place.line};
}

std::string_view Symbolizer::readable_name(std::string_view name, const dwarf::Entry& function) {
  if (!options_.demangle || !is_mangled(name)) return name;
  const uptr place = address_of(&name.front());
  KnownName*& bucket = known_names_[hash_mix(place) % std::size(known_names_)];
  for (const KnownName* known = bucket; known != nullptr; known = known->next) {
    if (known->mangled == place) return known->readable;
  }
  FixedText<kLongestDemangledName> text;
  if (!demangle(name, text)) write_qualified_name(function, text);
  const std::string_view readable = arena_.copy(text.view());
  if (readable.empty()) return name;
  if (auto* known = arena_.make<KnownName>(place, readable, bucket)) bucket = known;
  return readable;
}

std::string_view Symbolizer::full_path(const dwarf::SourceFile& file) {
  Path path;
  join_path(path, {file.base, file.directory, file.name});
  const usize start = paths_.size();
  if (!paths_.append({path.c_str(), path.view().size() + 1})) return {};
  return {paths_.data() + start, path.view().size()};
}

}  // namespace omnisan
