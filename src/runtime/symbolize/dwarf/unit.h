// One unit of .debug_info: its entries, and the meaning of their values.
#pragma once

#include "base/function_ref.h"
#include "symbolize/dwarf/abbreviations.h"

namespace omnisan::dwarf {

class DwarfFile;
class LineTable;
class Nesting;
class Unit;

// A debugging information entry. A false one stands for the end of a list of children, or for a failure.
struct Entry {
  Unit* unit = nullptr;
  const Abbreviation* abbreviation = nullptr;
  u64 offset = 0;  // within the unit

  explicit operator bool() const { return abbreviation != nullptr; }

  Value value(Attribute attribute) const;

  // This entry if it has `attribute`, or else the abstract instance or the declaration behind it that does.
  Entry holder_of(Attribute attribute) const;
  // The text of an attribute that may be found in that way.
  std::string_view inherited_string(Attribute attribute) const;

  // The mangled name, or the plain one where there is none, as in C.
  std::string_view linkage_name() const;

  // The type of a variable or member, the result of a function, or what another type is made from.
  Entry type() const;
  bool is_class() const;  // or a structure or union
  void for_each_child(FunctionRef<void(const Entry&)> visit) const;

  // The addresses of its code, without those that the linker has discarded.
  void for_each_range(FunctionRef<void(Range)> visit) const;
};

class Unit {
 public:
  // `bytes` start with the unit's length. A split unit has the `skeleton` that stands for it in the binary.
  // Null for a type unit, and for one that cannot be read.
  static Unit* parse(Arena& arena, DwarfFile& file, Reader bytes, Unit* skeleton);

  Unit(Arena& arena, DwarfFile& file, Reader entries, Reader abbreviations, Encoding encoding, Unit* skeleton);

  Encoding encoding() const { return encoding_; }
  const DwarfFile& file() const { return file_; }
  u64 split_id() const { return split_id_; }
  std::string_view compilation_directory();
  LineTable* line_table();
  const Nesting* nesting();

  Entry root() { return entry_at(entries_.offset()); }
  Entry entry_at(u64 offset);

  // Calls `visit(entry, context)` for each entry in order. What that returns is the context of the entry's children.
  template <typename Context, typename Visit>
  void walk(Context outermost, const Visit& visit) {
    constexpr usize kDeepest = 1024;
    Context contexts[kDeepest + 1];
    contexts[0] = outermost;
    usize depth = 0;
    Reader reader = entries_;
    do {
      if (const Entry entry = read_entry(reader)) {
        contexts[depth + 1] = visit(entry, contexts[depth]);
        skip_values(reader, *entry.abbreviation);
        if (entry.abbreviation->has_children) ++depth;
      } else {
        --depth;
      }
    } while (depth != 0 && depth < kDeepest && !reader.at_end());
  }

  void for_each_child(const Entry& parent, FunctionRef<void(const Entry&)> visit);

  // Calls `visit(attribute, value)` for each of an entry's values, as long as it returns true.
  template <typename Visit>
  void for_each_value(const Entry& entry, const Visit& visit) const {
    Reader reader = entries_.at(entry.offset);
    reader.unsigned_leb128();
    for (const Field& field : entry.abbreviation->fields) {
      const Value value = field.form == Form::kImplicitConstant ? Value{field.form, field.implicit_constant}
                                                                : read_value(reader, field.form, encoding_);
      if (!reader.ok() || !visit(field.attribute, value)) return;
    }
  }

  // What a value stands for. Each is empty if the value is of another kind or leads nowhere.
  std::string_view string(const Value& value) const;
  std::optional<u64> address(const Value& value) const;
  Entry follow(const Value& reference);
  void for_each_listed_range(const Value& list, FunctionRef<void(Range)> visit) const;

  u64 indexed_address(u64 index) const;

 private:
  Entry read_entry(Reader& reader) {
    const u64 offset = reader.offset();
    const u64 code = reader.unsigned_leb128();
    if (code == 0) return {};
    const Abbreviation* abbreviation = abbreviations_.find(code);
    if (abbreviation == nullptr) reader.fail();
    return {this, abbreviation, offset};
  }

  void skip_values(Reader& reader, const Abbreviation& abbreviation) const {
    if (abbreviation.size) return reader.skip(*abbreviation.size);
    for (const Field& field : abbreviation.fields) read_value(reader, field.form, encoding_);
  }

  void read_bases();
  void read_range_list(Reader list, FunctionRef<void(Range)> visit) const;
  void read_range_pairs(Reader list, FunctionRef<void(Range)> visit) const;

  Arena& arena_;
  DwarfFile& file_;
  Reader entries_;  // spans the whole unit, and stands at its root
  Encoding encoding_;
  Abbreviations abbreviations_;
  Unit* skeleton_;
  Lazy<LineTable> line_table_;
  Lazy<Nesting> nesting_;

  u64 split_id_ = 0;
  u64 base_address_ = 0;
  u64 address_base_ = 0;
  u64 string_offsets_base_ = 0;
  u64 range_lists_base_ = 0;
  u64 split_ranges_base_ = 0;  // in DWARF 4, what the split unit's offsets into .debug_ranges start from
};

// Linkers move what they discard to address zero, where no code or variable can be.
constexpr bool is_live(Range range) { return range.begin != 0 && !range.empty(); }

}  // namespace omnisan::dwarf
