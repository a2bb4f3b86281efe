// The code that gives an object file's global variables their values when the program starts.
#pragma once

#include "plugin/variables/variable_info.h"

namespace omnisan {

// Whether code runs to construct or to destroy the variable.
bool is_constructed(const GlobalVariable& global);

class Initializers {
 public:
  Initializers(Module& module, VariableInfo& info);

  // The address that names this object file, or null if its initialisers do not give the variable its value. From
  // the first that is not null on, they tell the runtime when they run.
  Constant* name_for(const GlobalVariable& global);

 private:
  VariableInfo& info_;
  std::vector<Function*> functions_;
  Constant* name_ = nullptr;
};

}  // namespace omnisan
