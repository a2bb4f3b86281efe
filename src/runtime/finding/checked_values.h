// The places, types and values that clang's checks for undefined behaviour pass to their handlers.
#pragma once

#include "platform/compiler.h"

namespace omnisan {

struct SourcePlace {
  const char* file;
  u32 line;
  u32 column;
};

// Its name, with quotes, follows it in memory.
struct TypeDescriptor {
  enum class Kind : u16 { kInteger, kFloat };

  const char* name() const { return reinterpret_cast<const char*>(this + 1); }
  bool is_signed() const { return kind == Kind::kInteger && (info & 1) != 0; }
  unsigned bits() const { return kind == Kind::kInteger ? 1U << (info >> 1) : info; }

  Kind kind;
  u16 info;
};

// The handle is the value itself if that fits in 64 bits, and otherwise its address.
struct CheckedValue {
  // Sign-extended. Zero if the type is no integer.
  __int128 as_integer() const;
  bool is_negative() const { return type.is_signed() && as_integer() < 0; }

  const TypeDescriptor& type;
  uptr handle;
};

}  // namespace omnisan
