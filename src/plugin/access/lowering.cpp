#include "plugin/access/lowering.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h>

#include "plugin/support/emitter.h"
#include "plugin/support/target.h"

namespace omnisan {
namespace {

constexpr u64 kLongestExpanded = 32;

void scalarize_masked_accesses(Function& function) {
  // For a target of which nothing is known, no masked access is legal.
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return TargetIRAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  ScalarizeMaskedMemIntrinPass().run(function, analyses);
}

// Whether a memcpy's two sides may overlap without being the same, which the runtime reports.
bool could_overlap_wrongly(const MemIntrinsic& intrinsic) {
  const auto* copy = dyn_cast<MemCpyInst>(&intrinsic);
  return copy != nullptr && copy->getDestAlign().valueOrOne() == 1 &&
         getUnderlyingObject(copy->getDest()) == getUnderlyingObject(copy->getSource());
}

void expand(MemIntrinsic& intrinsic, u64 length) {
  IRBuilder<> out(&intrinsic);
  auto* transfer = dyn_cast<MemTransferInst>(&intrinsic);
  // All loads come first, for memmove.
  SmallVector<std::pair<u64, Value*>, 5> pieces;
  for (u64 at = 0; at < length;) {
    const u64 size = std::min<u64>(bit_floor(length - at), 16);
    Type* type = size == 16 ? FixedVectorType::get(out.getInt64Ty(), 2) : static_cast<Type*>(out.getIntNTy(8 * size));
    Value* value = nullptr;
    if (transfer != nullptr) {
      value = out.CreateAlignedLoad(type, out.CreatePtrAdd(transfer->getSource(), out.getInt64(at)),
                                    commonAlignment(transfer->getSourceAlign().valueOrOne(), at));
    } else {
      value = out.CreateBitCast(out.CreateVectorSplat(size, cast<MemSetInst>(intrinsic).getValue()), type);
    }
    pieces.emplace_back(at, value);
    at += size;
  }
  for (const auto& [at, value] : pieces) {
    out.CreateAlignedStore(value, out.CreatePtrAdd(intrinsic.getDest(), out.getInt64(at)),
                           commonAlignment(intrinsic.getDestAlign().valueOrOne(), at));
  }
  intrinsic.eraseFromParent();
}

}  // namespace

void lower_to_plain_accesses(Function& function, bool expand_small_copies) {
  bool has_masked = false;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    // LLVM would take a store to null as unreachable code, where the program expects a fault.
    if (auto* store = dyn_cast<StoreInst>(&instruction);
        store != nullptr && isa<ConstantPointerNull>(store->getPointerOperand())) {
      store->setVolatile(true);
    }
    auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    if (intrinsic == nullptr || is_hidden(instruction)) continue;
    has_masked |= intrinsic->getCalledFunction()->getName().starts_with("llvm.masked.");
    if (generalize_masked_access(*intrinsic)) {
      has_masked = true;
    } else if (is_unaligned_vector_load(*intrinsic)) {
      intrinsic->replaceAllUsesWith(
          IRBuilder<>(intrinsic).CreateAlignedLoad(intrinsic->getType(), intrinsic->getArgOperand(0), Align(1)));
      intrinsic->eraseFromParent();
    } else if (auto* memory = dyn_cast<MemIntrinsic>(intrinsic); memory != nullptr && expand_small_copies) {
      const auto* length = dyn_cast<ConstantInt>(memory->getLength());
      if (length != nullptr && length->getZExtValue() <= kLongestExpanded && !memory->isVolatile() &&
          !could_overlap_wrongly(*memory)) {
        expand(*memory, length->getZExtValue());
      }
    }
  }
  if (has_masked) scalarize_masked_accesses(function);
  // The MemorySanitizer pass would do this, under the feet of our plans.
  removeUnreachableBlocks(function);
}

}  // namespace omnisan
