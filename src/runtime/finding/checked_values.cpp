#include "finding/checked_values.h"

namespace omnisan {

__int128 CheckedValue::as_integer() const {
  if (type.kind != TypeDescriptor::Kind::kInteger) return 0;
  if (type.bits() > 64) return load_unaligned<__int128>(pointer_to(handle));
  const unsigned unused = 64 - type.bits();
  if (type.is_signed()) return static_cast<i64>(handle << unused) >> unused;
  return handle << unused >> unused;
}

}  // namespace omnisan
