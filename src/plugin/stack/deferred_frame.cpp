#include "plugin/stack/deferred_frame.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "plugin/support/emitter.h"

namespace omnisan {
namespace {

constexpr usize kMostEntrances = 48;

// It only computes an address from the frame's, and can be repeated where that is needed.
bool is_derivation(const Instruction& instruction) {
  const auto* element = dyn_cast<GetElementPtrInst>(&instruction);
  return element != nullptr ? element->hasAllConstantIndices() : isa<PtrToIntInst>(instruction);
}

Instruction* place_of(const Use& use) {
  auto* merge = dyn_cast<PHINode>(use.getUser());
  return merge != nullptr ? merge->getIncomingBlock(use)->getTerminator() : cast<Instruction>(use.getUser());
}

Value* derive_again(Value* value, Instruction& frame, Value* holder, Instruction* before) {
  if (value == &frame) return Emitter(before).CreateLoad(frame.getType(), holder);
  Instruction* copy = cast<Instruction>(value)->clone();
  copy->setOperand(0, derive_again(copy->getOperand(0), frame, holder, before));
  copy->insertBefore(before->getIterator());
  hide(*copy);
  return copy;
}

}  // namespace

void defer_frame(Instruction& frame) {
  Function& function = *frame.getFunction();
  const Function* leave_frame = declare_entry(*function.getParent(), Entry::leave_frame);
  SmallVector<Instruction*> derived{&frame};
  SmallVector<Use*> uses;
  SmallVector<CallInst*> leaves;
  MapVector<BasicBlock*, Instruction*> first_uses;
  for (usize index = 0; index < derived.size(); ++index) {
    for (Use& use : derived[index]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (is_derivation(*user)) {
        derived.push_back(user);
      } else if (auto* call = dyn_cast<CallInst>(user); call != nullptr && call->getCalledFunction() == leave_frame) {
        leaves.push_back(call);
      } else {
        uses.push_back(&use);
        Instruction* place = place_of(use);
        Instruction*& first = first_uses[place->getParent()];
        if (first == nullptr || place->comesBefore(first)) first = place;
      }
    }
  }
  if (first_uses.contains(&function.getEntryBlock())) return;

  SmallVector<Instruction*> entrances;
  DominatorTree dominators(function);
  for (const auto& [block, first] : first_uses) {
    const DomTreeNode* above = dominators.getNode(block)->getIDom();
    while (above != nullptr && !first_uses.contains(above->getBlock())) above = above->getIDom();
    if (above == nullptr) entrances.push_back(first);
  }
  if (entrances.size() > kMostEntrances) return;

  // Null until the frame is entered. It ends up in registers.
  auto* entering = cast<CallInst>(frame.getOperand(0));
  AllocaInst* holder = Emitter(&function.getEntryBlock().front()).CreateAlloca(frame.getType());
  Emitter(&frame).CreateStore(Constant::getNullValue(frame.getType()), holder);
  for (Instruction* entrance : entrances) {
    Emitter out(entrance);
    out.enter_block(out.CreateIsNull(out.CreateLoad(frame.getType(), holder)));
    out.CreateStore(
        out.CreateIntToPtr(out.call(Entry::enter_frame, {entering->getArgOperand(0), entering->getArgOperand(1)}),
                           frame.getType()),
        holder);
  }
  for (Use* use : uses) {
    // A switch may reach a merge twice from one block, and must bring the same value.
    if (!is_contained(derived, use->get())) continue;
    Value* again = derive_again(use->get(), frame, holder, place_of(*use));
    if (auto* merge = dyn_cast<PHINode>(use->getUser()))
      merge->setIncomingValueForBlock(merge->getIncomingBlock(*use), again);
    use->set(again);
  }
  for (CallInst* leaving : leaves) {
    Emitter out(leaving);
    Value* entered = out.CreateLoad(frame.getType(), holder);
    out.enter_block(out.CreateIsNotNull(entered));
    out.call(Entry::leave_frame, {entered});
    leaving->eraseFromParent();
  }
  for (Instruction* unused : reverse(derived)) unused->eraseFromParent();
  entering->eraseFromParent();
  dominators.recalculate(function);
  PromoteMemToReg({holder}, dominators);
}

}  // namespace omnisan
