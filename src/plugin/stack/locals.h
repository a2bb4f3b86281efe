// Decides where each local variable lives, and moves those whose addresses are taken into a frame of the runtime's.
#pragma once

#include "plugin/support/settings.h"
#include "plugin/variables/variable_info.h"

namespace omnisan {

struct Local {
  enum class Home : u8 {
    // Stays on the machine stack, where memory always counts as initialised.
    kMachineStack,
    // Only loaded and stored whole, so nothing else can reach it. Its shadow lies beside it, and not in the planes.
    kPrivate,
    // Private, and given only initialised values from the start.
    kAlwaysSet,
    // In the frame, but its address never leaves the function: it cannot race, and its bounds are known.
    kUnshared,
    kShared,
  };

  Home home = Home::kShared;
  u64 size = 0;
  bool has_guard = false;  // for the writes past its end that foreign code may make
  // For a private one. An origin of zero stands for the variable itself.
  Value* shadow = nullptr;
  Value* origin = nullptr;
  Value* description = nullptr;
};

// The instructions before which a function's own work ends: returns, resumed exceptions and forced tail calls.
SmallVector<Instruction*, 4> exits_of(Function& function);

class Locals {
 public:
  // Without `settings.checks_stack`, variables whose addresses are taken stay on the machine stack.
  Locals(Function& function, u32 checks, const Settings& settings, VariableInfo& info);

  // Null if `object`, an underlying object, is no local variable of fixed size.
  const Local* find(const Value* object) const;

  // Once the accesses have been planned, since it replaces the variables.
  void place();

 private:
  struct Uses;

  void copy_arguments_in_memory();
  Local classify(AllocaInst& variable, const Uses& uses) const;
  void set_up_private(AllocaInst& variable, Local& local, const Uses& uses);
  Value* build_frame(ArrayRef<AllocaInst*> variables);
  void add_scopes(AllocaInst& variable, Value* address, Value* description);
  void add_blocks(Value* frame);

  Function& function_;
  u32 checks_;
  bool uses_frame_;
  VariableInfo& info_;
  Instruction* body_start_ = nullptr;                      // the first instruction behind the allocas, which we own
  SmallPtrSet<const Instruction*, 4> overwritten_starts_;  // of scopes
  bool lifetimes_are_clear_ = true;
  bool may_defer_frame_ = false;
  MapVector<const Value*, Local> locals_;
  SmallVector<AllocaInst*> dynamic_;
};

}  // namespace omnisan
