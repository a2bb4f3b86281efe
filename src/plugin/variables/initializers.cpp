#include "plugin/variables/initializers.h"

namespace omnisan {
namespace {

bool has_dynamic_initializer(const GlobalVariable& global) {
  return global.hasSanitizerMetadata() && global.getSanitizerMetadata().IsDynInit;
}

void announce(Function& function, Constant* name) {
  Emitter(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()).call(Entry::begin_initializers, {name});
  for (BasicBlock& block : function) {
    if (isa<ReturnInst>(block.getTerminator())) Emitter(block.getTerminator()).call(Entry::end_initializers);
  }
}

}  // namespace

bool is_constructed(const GlobalVariable& global) {
  return has_dynamic_initializer(global) || any_of(global.users(), [](const User* user) {
           const auto* call = dyn_cast<CallBase>(user);
           return call != nullptr && call->getCalledOperand()->getName() == "__cxa_atexit";
         });
}

// clang names them _GLOBAL__sub_I_FILE, or _GLOBAL__I_PRIORITY. If the optimizer has worked out all the values, there
// is none.
Initializers::Initializers(Module& module, VariableInfo& info) : info_(info) {
  for (Function& function : module) {
    if (!function.isDeclaration() && function.getName().starts_with("_GLOBAL__")) functions_.push_back(&function);
  }
}

Constant* Initializers::name_for(const GlobalVariable& global) {
  // An inline variable is initialised by whichever object file comes first.
  if (functions_.empty() || !has_dynamic_initializer(global) || global.isWeakForLinker() || global.isThreadLocal() ||
      global.isConstant()) {
    return nullptr;
  }
  if (name_ == nullptr) {
    name_ = info_.emit(ConstantInt::get(Type::getInt8Ty(global.getContext()), 0));
    for (Function* function : functions_) announce(*function, name_);
  }
  return name_;
}

}  // namespace omnisan
