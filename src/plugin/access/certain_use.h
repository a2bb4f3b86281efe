// A use that is sure to follow a load, and to report it if it is uninitialised.
//
// The load can then make that report on its slow path, and the usual path needs no shadow for the use.
#pragma once

#include "plugin/support/emitter.h"

namespace omnisan {

struct CertainUse {
  // Whether the use depends on an uninitialised bit. `bits` is the shadow of `value`; both are integers.
  Value* is_undefined(Emitter& out, Value* value, Value* bits) const;

  DebugLoc location;
  // Null if any uninitialised bit is reported, so that no other use needs the shadow either. Otherwise the operand
  // through which the load decides a branch: after `narrowing`, if any, and by `comparison`, if any.
  Use* judged = nullptr;
  Instruction* narrowing = nullptr;
  ICmpInst* comparison = nullptr;
  unsigned side = 0;  // of the comparison
};

std::optional<CertainUse> find_certain_use(LoadInst& load);

}  // namespace omnisan
