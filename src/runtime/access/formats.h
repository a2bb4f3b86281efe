// The memory that a printf or scanf format makes the C library read and write.
#pragma once

#include "abi/contracts.h"
#include "base/function_ref.h"

namespace omnisan {

struct FormatCall {
  uptr format;
  u32 width;  // of the format's characters
  uptr arguments;
  usize count;  // or kInVaList: the va_list is then used up
};

enum class FormatAccess : u8 { kReadsString, kWrites, kMayWrite };

using FormatVisitor = FunctionRef<void(FormatAccess, Range)>;

// Both stop at a conversion that they do not know, since the program may have registered its own. They measure
// strings, and so may fault.
void visit_printed(FormatCall call, FormatVisitor visit);

// After a call that returned `assigned`.
void visit_scanned(FormatCall call, i64 assigned, FormatVisitor visit);

}  // namespace omnisan
