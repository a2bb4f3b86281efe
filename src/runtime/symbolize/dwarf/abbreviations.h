// A unit's table of the shapes that its entries take.
#pragma once

#include "symbolize/dwarf/form.h"
#include "symbolize/support/arena.h"

namespace omnisan::dwarf {

struct Field {
  Attribute attribute;
  Form form;
  u32 implicit_constant;  // the low bits, which are enough for files, lines and columns
};

struct Abbreviation {
  u64 code = 0;
  Tag tag{};
  bool has_children = false;
  bool has_code = false;    // it has a low address or ranges
  std::optional<u16> size;  // of all its values together, if that is always the same
  std::span<const Field> fields;
};

// Reads the table only as far as the codes that are asked for.
class Abbreviations {
 public:
  Abbreviations(Arena& arena, Reader table, Encoding encoding)
      : arena_(arena), unread_(table), encoding_(encoding), known_(arena) {}

  const Abbreviation* find(u64 code) {
    // Compilers number them from one, in order.
    if (code - 1 < known_.size() && known_[code - 1].code == code) return &known_[code - 1];
    return search(code);
  }

 private:
  const Abbreviation* search(u64 code);
  bool read_next();

  Arena& arena_;
  Reader unread_;
  Encoding encoding_;
  List<Abbreviation> known_;
};

}  // namespace omnisan::dwarf
