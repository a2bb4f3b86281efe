// The descriptions that tell the runtime a local variable's name and place.
#pragma once

#include "plugin/support/emitter.h"

namespace omnisan {

class VariableInfo {
 public:
  explicit VariableInfo(Module& module) : module_(module) {}

  // A LocalVariable for `variable`, at `offset` in its frame.
  Constant* describe(AllocaInst& variable, u64 offset, u64 size);

  // Puts a description, or an array of them, in memory that the runtime may write.
  GlobalVariable* emit(Constant* contents);

  Constant* text(StringRef contents);

 private:
  Module& module_;
  StringMap<Constant*> texts_;
};

}  // namespace omnisan
