// Hooks the instrumentation into clang's pipeline, behind the optimizer.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Transforms/Instrumentation/SanitizerCoverage.h>

#include "plugin/instrument.h"
#include "plugin/settings.h"

namespace omnisan {
namespace {

struct InstrumentPass : llvm::PassInfoMixin<InstrumentPass> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
    instrument(module, analyses);
    // A hoisted constant is spilled when registers run out, where a plain one is simply made again.
    set_llvm_option("disable-constant-hoisting", "true");
    return llvm::PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }
};

void register_passes(llvm::PassBuilder& builder) {
  builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
    // clang's own run of this comes too late to see any function. It does nothing unless the driver asks for it.
    passes.addPass(llvm::SanitizerCoveragePass());
    passes.addPass(InstrumentPass());
  });
}

}  // namespace
}  // namespace omnisan

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "omnisan", "1", omnisan::register_passes};
}
