#include "plugin/support/target.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/TargetParser/Triple.h>

namespace omnisan {

bool is_supported_target(const Module& module) {
  const Triple target(module.getTargetTriple());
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

}  // namespace omnisan
