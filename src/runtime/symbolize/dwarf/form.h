// How an attribute's value is stored.
#pragma once

#include <optional>

#include "symbolize/dwarf/constants.h"
#include "symbolize/support/reader.h"

namespace omnisan::dwarf {

struct Encoding {
  u16 version = 0;
  u8 offset_size = 4;
  u8 address_size = 8;
};

// As it is stored: an index or an offset still has to be looked up by its unit.
struct Value {
  Form form = Form::kNone;
  u64 number = 0;            // for a block or a string that is stored in place, its size
  const u8* data = nullptr;  // and its bytes

  explicit operator bool() const { return form != Form::kNone; }
  Bytes block() const { return data == nullptr ? Bytes() : Bytes(data, number); }
};

// Reads the length that starts a unit or a table, notes the offset size that it implies, and takes what it covers.
Reader take_contribution(Reader& section, Encoding& encoding);

// The size of every value of this form, if they all have the same.
std::optional<u8> fixed_size(Form form, Encoding encoding);

// An unknown form fails the reader, since what follows it cannot be found.
Value read_value(Reader& reader, Form form, Encoding encoding);

}  // namespace omnisan::dwarf
