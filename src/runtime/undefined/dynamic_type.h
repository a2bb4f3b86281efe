// Reads an object's run-time type, by the Itanium C++ ABI and without the C++ library.
#pragma once

#include <optional>

#include "abi/types.h"
#include "finding/failed_checks.h"

namespace omnisan {

struct DynamicType {
  // Empty if no valid pointer to a virtual table lies at `object`, which may be any address.
  static std::optional<DynamicType> of(uptr object);

  // Whether the part of the whole object at `offset` is a `wanted`.
  bool is(const TypeInfo& wanted) const;

  const TypeInfo* whole;  // null if it was compiled without run-time types, and may be anything
  i64 offset;
};

}  // namespace omnisan
