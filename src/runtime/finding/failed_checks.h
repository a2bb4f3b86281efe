// The data that each of clang's checks for undefined behaviour passes to its handler. Each starts with its place.
#pragma once

#include "finding/checked_values.h"

namespace omnisan {

// As std::type_info is laid out.
struct TypeInfo {
  const TypeInfo* const* virtual_table;
  const char* mangled_name;
};

struct OneType {
  SourcePlace place;
  const TypeDescriptor& type;
};

struct TwoTypes {
  SourcePlace place;
  const TypeDescriptor& first;
  const TypeDescriptor& second;
};

struct TypeMismatch : OneType {
  u8 alignment_log;
  u8 use;
};

struct DynamicTypeMismatch : OneType {
  const TypeInfo& wanted;
  u8 use;
};

struct AlignmentAssumption {
  SourcePlace place;
  SourcePlace assumed_at;
  const TypeDescriptor& type;
};

struct ImplicitConversion : TwoTypes {
  u8 kind;
  u32 bit_field_width;
};

struct InvalidBuiltin {
  SourcePlace place;
  u8 kind;
};

struct NullArgument {
  SourcePlace place;
  SourcePlace declared_at;
  int position;
};

struct PlaceOnly {
  SourcePlace place;
};

}  // namespace omnisan
