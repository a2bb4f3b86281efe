#include "plugin/support/target.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/TargetParser/Triple.h>

namespace omnisan {
namespace {

struct DependenceRow {
  StringLiteral names;  // what they start with behind "llvm.x86.", separated by spaces
  Dependence dependence;
};

constexpr DependenceRow kDependences[] = {
    {"ssse3.pshuf.b.128 avx2.pshuf.b avx512.pshuf.b avx2.permd avx2.permps avx.vpermilvar avx512.vpermilvar "
     "avx512.permvar avx512.vpermi2var",
     {Dependence::kPicks, 1}},
    {"sse41.insertps avx512.mask.compress avx512.mask.expand", {Dependence::kPicks, 2}},
    {"sse41.pblendvb sse41.blendv avx.blendv avx2.pblendvb", {Dependence::kPicksBySign, 2}},
    {"sse.movmsk sse2.movmsk sse2.pmovmskb avx.movmsk avx2.pmovmskb", {Dependence::kSigns}},
    {"sse41.ptestz avx.ptestz avx.vtestz avx512.ktestz", {Dependence::kNoCommonBit}},
    {"sse41.ptestc avx.ptestc avx.vtestc avx512.ktestc", {Dependence::kNoOtherBit}},
    {"sse41.ptestnzc avx.ptestnzc avx.vtestnzc", {Dependence::kBothKindsOfBit}},
    {"avx512.pternlog", {Dependence::kTruthTable}},
    {"sse3.hadd sse3.hsub avx.hadd avx.hsub ssse3.phadd ssse3.phsub avx2.phadd avx2.phsub", {Dependence::kNeighbours}},
    {"ssse3.psign avx2.psign", {Dependence::kZeroedBySecond}},
    {"sse42.pcmpistr", {Dependence::kTerminatedStrings}},
    {"sse42.pcmpestr", {Dependence::kCountedStrings}},
};

bool is_named(const IntrinsicInst& intrinsic, StringRef names) {
  StringRef name = intrinsic.getCalledFunction()->getName();
  return name.consume_front("llvm.x86.") &&
         any_of(split(names, ' '), [&](StringRef start) { return name.starts_with(start); });
}

}  // namespace

bool is_supported_target(const Module& module) {
  const Triple& target = Triple(module.getTargetTriple());
  return target.getArch() == Triple::x86_64 && target.isOSLinux();
}

Value* emit_own_address(Emitter& out) {
  CallInst* here =
      out.CreateCall(InlineAsm::get(FunctionType::get(out.getInt64Ty(), false), "leaq 0(%rip), $0", "=r", true));
  here->setDoesNotThrow();
  here->setCannotMerge();
  return here;
}

Value* emit_callee_frame(Emitter& out) { return out.CreateSub(out.as_integer(out.CreateStackSave()), out.getInt64(8)); }

bool is_unaligned_vector_load(const IntrinsicInst& intrinsic) {
  return is_contained({Intrinsic::x86_sse3_ldu_dq, Intrinsic::x86_avx_ldu_dq_256}, intrinsic.getIntrinsicID());
}

bool generalize_masked_access(IntrinsicInst& intrinsic) {
  IRBuilder<> out(&intrinsic);
  const auto operand = [&](unsigned index) { return intrinsic.getArgOperand(index); };
  if (is_named(intrinsic, "avx.maskload avx2.maskload")) {
    intrinsic.replaceAllUsesWith(out.CreateMaskedLoad(intrinsic.getType(), operand(0), Align(1),
                                                      out.CreateIsNeg(operand(1)),
                                                      Constant::getNullValue(intrinsic.getType())));
  } else if (is_named(intrinsic, "avx.maskstore avx2.maskstore")) {
    out.CreateMaskedStore(operand(2), operand(0), Align(1), out.CreateIsNeg(operand(1)));
  } else if (is_named(intrinsic, "sse2.maskmov.dqu")) {
    out.CreateMaskedStore(operand(0), operand(2), Align(1), out.CreateIsNeg(operand(1)));
  } else {
    return false;
  }
  intrinsic.eraseFromParent();
  return true;
}

std::optional<Dependence> dependence_of(const IntrinsicInst& intrinsic) {
  if (is_contained({Intrinsic::cttz, Intrinsic::ctlz}, intrinsic.getIntrinsicID()))
    return Dependence{Dependence::kUpToFirstOne};
  const auto* row = find_if(kDependences, [&](const DependenceRow& each) { return is_named(intrinsic, each.names); });
  if (row == std::end(kDependences)) return std::nullopt;
  // The forms for MMX registers have no elements.
  const auto* vector = dyn_cast<FixedVectorType>(intrinsic.getArgOperand(0)->getType());
  return vector != nullptr && vector->getNumElements() > 1 ? std::optional(row->dependence) : std::nullopt;
}

unsigned characters_compared_by(const IntrinsicInst& intrinsic) {
  const bool are_wide = cast<ConstantInt>(intrinsic.getArgOperand(intrinsic.arg_size() - 1))->getValue()[0];
  return are_wide ? 8 : 16;
}

}  // namespace omnisan
