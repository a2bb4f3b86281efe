#include "plugin/calls/tail_calls.h"

#include <llvm/ADT/SmallPtrSet.h>

#include "plugin/contracts/call_site.h"

namespace omnisan {
namespace {

constexpr StringLiteral kTwinMark = "omnisan.twin";

struct Candidate {
  CallInst* call;
  SmallVector<Instruction*, 2> scope_ends;  // between it and the return
};

bool ends_scope_of_variable(const Instruction& instruction) {
  const auto* marker = dyn_cast<IntrinsicInst>(&instruction);
  return marker != nullptr && marker->getIntrinsicID() == Intrinsic::lifetime_end &&
         isa<AllocaInst>(*std::prev(marker->arg_end()));
}

// Empty unless the function does no more than to return the call's result.
std::optional<Candidate> follow_to_return(CallInst& call) {
  Candidate candidate{&call};
  SmallPtrSet<const Value*, 4> results{&call};
  SmallPtrSet<const BasicBlock*, 4> passed;
  for (Instruction* next = call.getNextNode();;) {
    if (const auto* exit = dyn_cast<ReturnInst>(next)) {
      const Value* result = exit->getReturnValue();
      return result == nullptr || results.contains(result) ? std::optional(candidate) : std::nullopt;
    }
    if (const auto* branch = dyn_cast<BranchInst>(next); branch != nullptr && branch->isUnconditional()) {
      BasicBlock* block = branch->getSuccessor(0);
      if (!passed.insert(block).second) return std::nullopt;
      for (const PHINode& merge : block->phis()) {
        if (results.contains(merge.getIncomingValueForBlock(branch->getParent()))) results.insert(&merge);
      }
      next = &*block->getFirstNonPHIIt();
      continue;
    }
    if (ends_scope_of_variable(*next)) {
      candidate.scope_ends.push_back(next);
    } else if (!next->isDebugOrPseudoInst()) {
      return std::nullopt;
    }
    next = next->getNextNode();
  }
}

// An argument in memory is copied to the function's frame, unless that has a forced tail call.
bool may_jump(const Function& function) {
  return !function.hasFnAttribute(Attribute::DisableSanitizerInstrumentation) &&
         !function.getFnAttribute("disable-tail-calls").getValueAsBool() && !function.isVarArg() &&
         none_of(function.args(), [](const Argument& argument) { return argument.hasByValAttr(); });
}

bool may_become_jump(const CallInst& call) {
  return call.getTailCallKind() == CallInst::TCK_Tail && !isa<IntrinsicInst>(call) && !call.isInlineAsm() &&
         !is_hidden(call) && !call.doesNotReturn() && !call.hasByValArgument() && contract_of(call) == nullptr;
}

// Takes out the calls from which every chain soon ends within the module.
void keep_endless(std::vector<Candidate>& candidates) {
  for (usize count = 0; std::exchange(count, candidates.size()) != candidates.size();) {
    SmallPtrSet<const Function*, 32> going_on;
    for (const Candidate& candidate : candidates) going_on.insert(candidate.call->getFunction());
    erase_if(candidates, [&](const Candidate& candidate) {
      const Function* callee = candidate.call->getCalledFunction();
      return callee != nullptr && !callee->isDeclarationForLinker() && !going_on.contains(callee) &&
             none_of(*callee, [](const BasicBlock& block) { return block.getTerminatingMustTailCall() != nullptr; });
    });
  }
}

TailCall add_jump(const Candidate& candidate) {
  CallInst& call = *candidate.call;
  Emitter out(&call);
  // No constant, which would be folded.
  Value* undecided = out.CreateFreeze(out.getFalse());
  BasicBlock* before = call.getParent();
  Instruction* end = SplitBlockAndInsertIfThen(undecided, &call, true, rare_weights(call.getContext()));
  hide(*before->getTerminator());
  IRBuilder<> twin(end);
  for (const Instruction* scope_end : candidate.scope_ends) twin.Insert(scope_end->clone());
  auto* jump = cast<CallInst>(twin.Insert(call.clone()));
  jump->setTailCallKind(CallInst::TCK_MustTail);
  jump->setMetadata(kTwinMark, MDNode::get(call.getContext(), {}));
  call.getFunction()->getReturnType()->isVoidTy() ? twin.CreateRetVoid() : twin.CreateRet(jump);
  end->eraseFromParent();
  return {cast<BranchInst>(before->getTerminator()), jump};
}

}  // namespace

TailCalls add_jumps_to_tail_calls(Module& module) {
  std::vector<Candidate> candidates;
  for (Function& function : make_filter_range(module, may_jump)) {
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (call == nullptr || !may_become_jump(*call)) continue;
      if (std::optional<Candidate> candidate = follow_to_return(*call)) candidates.push_back(std::move(*candidate));
    }
  }
  keep_endless(candidates);
  TailCalls tail_calls;
  for (const Candidate& candidate : candidates) tail_calls[candidate.call] = add_jump(candidate);
  return tail_calls;
}

// The two functions' types may differ, so the code generator must be free to make it a call.
void finish_jump(CallInst& jump) { jump.setTailCallKind(CallInst::TCK_Tail); }

bool is_forced_tail_call(const User* user) {
  const auto* call = dyn_cast<CallInst>(user);
  return call != nullptr && call->isMustTailCall() && !call->hasMetadata(kTwinMark);
}

}  // namespace omnisan
