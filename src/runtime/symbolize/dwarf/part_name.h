// Spells a part of an object as the source would, from the object's type: ".total_cents_", "[3].name".
#pragma once

#include "base/text.h"
#include "symbolize/dwarf/unit.h"

namespace omnisan::dwarf {

// A name goes only as deep as it is certain. It ends at a union whose members overlap there, at a bit-field and at
// padding, and leaves out the members that the standard library keeps to itself.
class PartNamer {
 public:
  // `define` looks for the definition of a class that its unit only declares.
  PartNamer(FunctionRef<Entry(const Entry&)> define, Writer& out) : define_(define), out_(out) {}

  std::optional<u64> size_of(const Entry& type) { return size_within(type, 0); }

  // These write nothing if they know nothing. Only an array has parts outside it, where an index has gone astray.
  // What follows a variable's name.
  void name_in_variable(const Entry& type, i64 offset);
  // A block has no name, so its type stands in: "Order::cents", "Order[3].cents".
  void name_in_block(const Entry& type, u64 size, i64 offset);
  void name_in_elements(const Entry& element, u64 size, i64 offset);

  // How far the offset is from the start of the part that was named.
  u64 offset_in_part() const { return offset_in_part_; }

 private:
  Entry resolve(Entry type);
  std::optional<u64> size_within(const Entry& type, unsigned depth);
  void write_type(Entry type);

  void enter(const Entry& type, u64 offset);
  void enter_array(const Entry& array, i64 offset);
  u64 write_index(i64 offset, u64 stride);
  void enter_class(const Entry& definition, u64 offset);
  void enter_member(const Entry& definition, const Entry& member, u64 offset);

  FunctionRef<Entry(const Entry&)> define_;
  Writer& out_;
  bool lacks_subject_ = false;  // nothing is written yet, and no variable's name comes before
  Entry owner_;                 // the innermost class with a name
  u64 offset_in_part_ = 0;
  unsigned steps_ = 0;
};

}  // namespace omnisan::dwarf
