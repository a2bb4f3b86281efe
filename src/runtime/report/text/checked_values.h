// The types and values of clang's checks for undefined behaviour, as text.
#pragma once

#include "base/text.h"
#include "finding/checked_values.h"

namespace omnisan {

Writer& operator<<(Writer& out, const TypeDescriptor& type);
Writer& operator<<(Writer& out, const CheckedValue& value);

}  // namespace omnisan
