#include "plugin/coverage.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Transforms/Instrumentation/SanitizerCoverage.h>

#include "plugin/support/llvm.h"

namespace omnisan {
namespace {

cl::list<std::string> coverage_features("omnisan-coverage", cl::CommaSeparated, cl::desc("As -fsanitize-coverage"));
cl::list<std::string> coverage_allowlists("omnisan-coverage-allowlist", cl::desc("A list of what gets coverage"));
cl::list<std::string> coverage_ignorelists("omnisan-coverage-ignorelist", cl::desc("A list of what gets none"));

bool has_coverage(StringRef feature) { return is_contained(coverage_features, feature); }

// Without a word on where to count, a way of counting implies the places, as in clang.
SanitizerCoverageOptions::Type places_for(const SanitizerCoverageOptions& wanted) {
  if (has_coverage("func")) return SanitizerCoverageOptions::SCK_Function;
  if (has_coverage("bb")) return SanitizerCoverageOptions::SCK_BB;
  if (has_coverage("edge") || wanted.TracePC || wanted.TracePCGuard || wanted.Inline8bitCounters ||
      wanted.InlineBoolFlag || wanted.CollectControlFlow)
    return SanitizerCoverageOptions::SCK_Edge;
  return wanted.StackDepth ? SanitizerCoverageOptions::SCK_Function : SanitizerCoverageOptions::SCK_None;
}

}  // namespace

void add_coverage_pass(ModulePassManager& passes) {
  SanitizerCoverageOptions wanted;
  wanted.IndirectCalls = has_coverage("indirect-calls");
  wanted.TraceCmp = has_coverage("trace-cmp");
  wanted.TraceDiv = has_coverage("trace-div");
  wanted.TraceGep = has_coverage("trace-gep");
  wanted.TracePC = has_coverage("trace-pc");
  wanted.TracePCGuard = has_coverage("trace-pc-guard");
  wanted.Inline8bitCounters = has_coverage("inline-8bit-counters");
  wanted.InlineBoolFlag = has_coverage("inline-bool-flag");
  wanted.PCTable = has_coverage("pc-table");
  wanted.NoPrune = has_coverage("no-prune");
  wanted.StackDepth = has_coverage("stack-depth");
  wanted.TraceLoads = has_coverage("trace-loads");
  wanted.TraceStores = has_coverage("trace-stores");
  wanted.CollectControlFlow = has_coverage("control-flow");
  wanted.CoverageType = places_for(wanted);
#if LLVM_VERSION_MAJOR >= 22
  passes.addPass(SanitizerCoveragePass(wanted, vfs::getRealFileSystem(), coverage_allowlists, coverage_ignorelists));
#else
  passes.addPass(SanitizerCoveragePass(wanted, coverage_allowlists, coverage_ignorelists));
#endif
}

}  // namespace omnisan
