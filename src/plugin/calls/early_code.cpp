#include "plugin/calls/early_code.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "plugin/support/emitter.h"

namespace omnisan {
namespace {

bool is_options_hook(const Function& function) {
  const StringRef name = function.getName();
  return !function.isDeclaration() && name.starts_with("__") &&
         (name.ends_with("san_default_options") || name.ends_with("san_default_suppressions"));
}

// What __builtin_cpu_init calls is never instrumented. The loader may not have bound anything else yet.
bool may_reach_instrumented_code(const CallBase& call) {
  return !isa<IntrinsicInst>(call) && !call.isInlineAsm() && !call.isMustTailCall() &&
         call.getCalledOperand()->getName() != "__cpu_indicator_init";
}

Function* private_copy_of(Function& function) {
  ValueToValueMapTy unused;
  Function* copy = CloneFunction(&function, unused);
  copy->setLinkage(GlobalValue::InternalLinkage);
  copy->setComdat(nullptr);
  return copy;
}

void lend_thread_for(CallBase& call) {
  Emitter out(&call);
  Value* entered = out.call(Entry::enter_early_code);
  auto* invoke = dyn_cast<InvokeInst>(&call);
  out.move_to(invoke != nullptr ? &*SplitEdge(invoke->getParent(), invoke->getNormalDest())->getFirstInsertionPt()
                                : call.getNextNode());
  out.call(Entry::leave_early_code, {entered});
}

}  // namespace

void set_early_code_apart(Module& module) {
  SetVector<Function*> early;
  for (GlobalIFunc& indirect : module.ifuncs()) {
    if (Function* resolver = indirect.getResolverFunction()) early.insert(resolver);
  }
  for (Function& hook : make_filter_range(module, is_options_hook)) early.insert(&hook);

  DenseMap<const Function*, Function*> copies;
  SmallVector<CallBase*> leading_out;
  for (usize index = 0; index < early.size(); ++index) {
    early[index]->addFnAttr(Attribute::DisableSanitizerInstrumentation);
    for (Instruction& instruction : instructions(*early[index])) {
      auto* call = dyn_cast<CallBase>(&instruction);
      Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee != nullptr && !callee->isDeclaration() && !callee->isInterposable()) {
        if (early.contains(callee)) continue;
        Function*& copy = copies[callee];
        if (copy == nullptr) early.insert(copy = private_copy_of(*callee));
        call->setCalledFunction(copy);
      } else if (call != nullptr && may_reach_instrumented_code(*call)) {
        leading_out.push_back(call);
      }
    }
  }
  for (CallBase* call : leading_out) lend_thread_for(*call);
}

}  // namespace omnisan
