// What -fsanitize-coverage and -fsanitize=fuzzer ask for.
#pragma once

#include <llvm/IR/PassManager.h>

namespace omnisan {

// clang's own run of LLVM's coverage pass comes behind the plugin, and passes over the functions that it has finished.
// This one goes before it.
void add_coverage_pass(llvm::ModulePassManager& passes);

}  // namespace omnisan
