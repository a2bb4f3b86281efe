// Hooks the instrumentation into clang's pipeline. All but a little preparation comes behind the optimizer.
#include <llvm/Config/llvm-config.h>
#include <llvm/Passes/PassBuilder.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include "plugin/contracts/header_models.h"
#include "plugin/coverage.h"
#include "plugin/instrument.h"
#include "plugin/support/settings.h"
#include "plugin/uninit/openmp_captures.h"
#include "plugin/variables/new_types.h"

namespace omnisan {
namespace {

struct PreparePass : llvm::PassInfoMixin<PreparePass> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
    allow_unset_openmp_captures(module);
    model_headers(module);
    mark_unmodelled_libraries(module);
    record_new_types(module);
    return llvm::PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }
};

struct InstrumentPass : llvm::PassInfoMixin<InstrumentPass> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
    instrument(module, analyses);
    // A hoisted constant is spilled when registers run out, where a plain one is simply made again.
    tune_llvm("disable-constant-hoisting", "true");
    // The checks multiply a function's blocks. The default search for places to split a live range then takes most of
    // the compile time.
    tune_llvm("grow-region-complexity-budget", "300");
    // Rare blocks go behind their loop, and not into it.
    tune_llvm("force-loop-cold-block", "true");
    return llvm::PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }
};

void register_passes(llvm::PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager& passes, auto /*level*/) { passes.addPass(PreparePass()); });
  builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager& passes, auto... /*level_and_phase*/) {
    add_coverage_pass(passes);
    passes.addPass(InstrumentPass());
  });
}

}  // namespace
}  // namespace omnisan

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "omnisan", "1", omnisan::register_passes};
}
