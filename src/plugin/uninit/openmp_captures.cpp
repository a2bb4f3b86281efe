#include "plugin/uninit/openmp_captures.h"

namespace omnisan {

void allow_unset_openmp_captures(Module& module) {
  if (module.getModuleFlag("openmp") == nullptr) return;
  for (Function& function : module) {
    if (!function.hasLocalLinkage()) continue;
    for (const User* user : function.users()) {
      const auto* call = dyn_cast<CallBase>(user);
      if (call == nullptr || call->getCalledFunction() != &function) continue;
      // A call that the program makes repeats the marks of the parameters. One that clang makes up has none.
      for (Argument& parameter : function.args()) {
        if (!call->getAttributes().hasParamAttr(parameter.getArgNo(), Attribute::NoUndef))
          parameter.removeAttr(Attribute::NoUndef);
      }
    }
  }
}

}  // namespace omnisan
