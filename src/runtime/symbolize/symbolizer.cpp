#include "symbolize/symbolizer.h"

#include "symbolize/demangle.h"
#include "symbolize/support/path.h"

namespace omnisan {

Binary* Symbolizer::add_binary(ElfFile* file, Bytes build_id) {
  return arena_.make<Binary>(arena_, finder_, file, arena_.copy(build_id));
}

std::span<const SourceFrame> Symbolizer::find_code(Binary& binary, u64 address) {
  found_.clear();
  frames_.clear();
  text_.clear();
  if (dwarf::DebugInfo* debug_info = binary.debug_info()) debug_info->find_frames(address, found_);

  // The symbol comes before the debug information's name, since it also tells a function's copies apart.
  std::optional<Symbol> symbol = binary.own_symbol(address);
  const bool is_named = !found_.empty() && !(found_.back().name.empty() && found_.back().linkage_name.empty());
  if (!symbol && !is_named) symbol = binary.stripped_symbol(address);
  if (symbol && (!found_.empty() || found_.push({}))) {
    dwarf::Frame& outermost = found_.back();
    outermost.linkage_name = symbol->name;
    if (outermost.place.file.name.empty()) outermost.place.file.name = symbol->source;
  }

  for (const dwarf::Frame& frame : found_) {
    frames_.push({.function = readable_name(frame.linkage_name, frame.name),
                  .file = full_path(frame.place.file),
                  .line = frame.place.line,
                  .column = frame.place.column,
                  .inlined = &frame != &found_.back()});
  }
  return frames_;
}

std::optional<GlobalVariable> Symbolizer::find_data(Binary& binary, u64 address) {
  text_.clear();
  std::optional<Symbol> symbol = binary.own_symbol(address);
  if (!symbol || symbol->size == 0) symbol = binary.stripped_symbol(address);
  if (!symbol || symbol->size == 0 || symbol->is_code) return std::nullopt;

  dwarf::DebugInfo* debug_info = binary.debug_info();
  const auto declared = debug_info == nullptr ? std::nullopt : debug_info->find_variable(symbol->address);
  const dwarf::SourcePlace place = declared.value_or(dwarf::SourcePlace{.file = {.name = symbol->source}});
  return GlobalVariable{.name = readable_name(symbol->name, ""),
                        .range = {symbol->address, symbol->address + symbol->size},
                        .file = full_path(place.file),
                        .line = place.line};
}

std::string_view Symbolizer::keep(std::string_view text) {
  const usize start = text_.size();
  if (!text_.append(text) || !text_.push('\0')) return {};
  return {text_.data() + start, text.size()};
}

std::string_view Symbolizer::readable_name(std::string_view linkage_name, std::string_view plain_name) {
  if (linkage_name.empty()) return plain_name;
  if (!options_.demangle || !is_mangled(linkage_name)) return linkage_name;
  FixedText<kLongestDemangledName> name;
  if (demangle(linkage_name, name)) return keep(name.view());
  return plain_name.empty() ? linkage_name : plain_name;
}

std::string_view Symbolizer::full_path(const dwarf::SourceFile& file) {
  Path path;
  join_path(path, {file.base, file.directory, file.name});
  return keep(path.view());
}

}  // namespace omnisan
