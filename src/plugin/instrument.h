// The whole instrumentation of a module, in the order of its steps.
#pragma once

#include <llvm/IR/PassManager.h>

namespace omnisan {

void instrument(llvm::Module& module, llvm::ModuleAnalysisManager& analyses);

}  // namespace omnisan
