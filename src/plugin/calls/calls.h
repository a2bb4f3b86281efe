// A function's entry, exits and calls: the shadow stack, and the boundary with foreign code.
//
// Whether a callee is instrumented is a property of the function, not of its module, and may be known only when the
// program runs. An instrumented function writes the address of its machine frame into its activation of the shadow
// stack. So its caller can tell afterwards that it was one, and not a foreign function or a callback that one made.
#pragma once

#include <llvm/Analysis/TargetLibraryInfo.h>

#include "plugin/calls/tail_calls.h"

namespace omnisan {

struct Contract;

class Calls {
 public:
  // Before the MemorySanitizer pass, and before any tap is added.
  Calls(Function& function, u32 checks, const TargetLibraryInfo& library, const TailCalls& tail_calls);

  // After all other instrumentation.
  void emit();

 private:
  struct Site {
    CallBase* call;
    bool passes_shadow = false;            // to a callee that will ask whether it is meant
    bool returns_shadow = false;           // from a callee that may be foreign
    bool is_undescribed = false;           // it may synchronise in ways that nothing tells us of
    SmallVector<unsigned, 2> handed_over;  // pointers through which a foreign callee may write
    SmallVector<unsigned, 2> references;   // which must not be to freed objects
    const Contract* contract = nullptr;
    std::optional<TailCall> tail;
  };

  Site plan(CallBase& call, const TargetLibraryInfo& library) const;
  void emit_entry();
  void emit_exit(Instruction* exit);
  Value* emit_choice_of_jump(const Site& site);
  void emit_call(const Site& site);
  void emit_foreign_return(Emitter& out, const Site& site);
  Value* activation_field(Emitter& out, int activation, usize field) const;

  Function& function_;
  u32 checks_;
  bool has_unknown_callers_;
  SmallVector<Site> sites_;
  Value* outer_activation_ = nullptr;  // the top of the shadow stack when the function was entered
};

}  // namespace omnisan
