// How the plugin talks to LLVM's MemorySanitizer pass without patching it.
//
// That pass knows how uninitialised bits flow through every instruction. But memory is ours to handle, so loads and
// stores are hidden from it, and their values pass through taps: calls of a function that does not exist. The pass
// moves a call's shadow and origin through thread-local arrays, right beside the call. Afterwards we take those moves
// out again, and so can read the shadow of any value, or supply it.
#pragma once

#include "plugin/support/emitter.h"

namespace omnisan {

struct Shadow {
  Value* bits;
  Value* origin;
};

// Lets us supply the shadow of a hidden instruction's result.
class SourceTap {
 public:
  SourceTap() = default;
  explicit SourceTap(Instruction& value);

  explicit operator bool() const { return call_ != nullptr; }

  // These two come after the pass. The second removes the tap.
  Type* shadow_type() const { return call_->getNextNode()->getType(); }
  void supply(Shadow shadow);

 private:
  Instruction* value_ = nullptr;
  CallInst* call_ = nullptr;
};

// Lets us read the shadow of a value.
class SinkTap {
 public:
  SinkTap() = default;
  SinkTap(Value* value, Instruction* before);

  explicit operator bool() const { return call_ != nullptr; }

  // After the pass. Removes the tap.
  Shadow read();

 private:
  CallInst* call_ = nullptr;
};

// Has the pass report `value` if it is uninitialised just before `user`.
void demand_initialized(Value* value, Instruction* user);

// Runs the pass over the module, and fits what it leaves to our runtime.
void propagate_shadow(Module& module, ModuleAnalysisManager& analyses);

}  // namespace omnisan
