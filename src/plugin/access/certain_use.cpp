#include "plugin/access/certain_use.h"

namespace omnisan {
namespace {

// Whether `user` reports an uninitialised bit in `operand`.
bool demands(const Instruction& user, const Use& operand) {
  if (is_hidden(user)) return false;
  if (isa<LoadInst, StoreInst>(user)) return &operand == &user.getOperandUse(isa<StoreInst>(user) ? 1 : 0);
  if (const auto* call = dyn_cast<CallBase>(&user)) {
    return !isa<IntrinsicInst>(call) && call->isArgOperand(&operand) &&
           !call->isByValArgument(operand.getOperandNo()) &&
           call->paramHasAttr(operand.getOperandNo(), Attribute::NoUndef);
  }
  if (isa<ReturnInst>(user)) return user.getFunction()->hasRetAttribute(Attribute::NoUndef);
  return isa<SwitchInst, BranchInst, IndirectBrInst>(user);
}

// Whether an uninitialised bit in an operand always makes one in the result, by the MemorySanitizer pass's rules.
bool spreads_any_poison(const Instruction& user) {
  if (user.getType()->isVectorTy()) return false;
  if (const auto* compare = dyn_cast<ICmpInst>(&user)) {
    // Other comparisons may be decided by the initialised bits alone. But a pointer is never partly set.
    return compare->getOperand(0)->getType()->isPointerTy() ||
           (!compare->isEquality() && !isa<Constant>(compare->getOperand(0)) && !isa<Constant>(compare->getOperand(1)));
  }
  return isa<GetElementPtrInst, ZExtInst, SExtInst, PtrToIntInst, IntToPtrInst>(user) ||
         is_contained({Instruction::Add, Instruction::Sub, Instruction::Xor}, user.getOpcode());
}

bool may_not_return(const Instruction& instruction) {
  return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction);
}

std::optional<CertainUse> find_strict_use(const LoadInst& load) {
  constexpr int kReach = 48;
  SmallPtrSet<const Value*, 8> tainted{&load};
  int steps = 0;
  for (const Instruction* user = load.getNextNode(); user != nullptr && steps++ < kReach; user = user->getNextNode()) {
    for (const Use& operand : user->operands()) {
      if (!tainted.contains(operand)) continue;
      if (demands(*user, operand)) return CertainUse{user->getDebugLoc()};
      if (spreads_any_poison(*user)) tainted.insert(user);
    }
    if (may_not_return(*user)) break;
  }
  return std::nullopt;
}

// Each bit of its result is a bit of its first operand, or zero.
bool is_narrowing(const Instruction& instruction) {
  return isa<TruncInst, ZExtInst>(instruction) ||
         (instruction.getOpcode() == Instruction::And && isa<ConstantInt>(instruction.getOperand(1)));
}

std::optional<CertainUse> find_deciding_use(LoadInst& load) {
  auto* branch = dyn_cast<BranchInst>(load.getParent()->getTerminator());
  auto* condition =
      branch != nullptr && branch->isConditional() ? dyn_cast<Instruction>(branch->getCondition()) : nullptr;
  if (condition == nullptr || !condition->hasOneUse() || !load.getType()->isIntegerTy()) return std::nullopt;

  auto* comparison = dyn_cast<ICmpInst>(condition);
  for (unsigned side = 0; side < (comparison != nullptr ? 2 : 1); ++side) {
    CertainUse use{branch->getDebugLoc(),
                   comparison != nullptr ? &comparison->getOperandUse(side) : &branch->getOperandUse(0), nullptr,
                   comparison, side};
    if (auto* step = dyn_cast<Instruction>(use.judged->get());
        step != nullptr && is_narrowing(*step) && step->hasOneUse()) {
      use.narrowing = step;
      use.judged = &step->getOperandUse(0);
    }
    if (use.judged->get() != &load) continue;
    // The slow path needs the other side, so that has to come first.
    const auto* other = comparison != nullptr ? dyn_cast<Instruction>(comparison->getOperand(1 - side)) : nullptr;
    if (other != nullptr && other->getParent() == load.getParent() && !other->comesBefore(&load)) continue;
    if (none_of(make_range(load.getIterator(), branch->getIterator()), may_not_return)) return use;
  }
  return std::nullopt;
}

}  // namespace

Value* CertainUse::is_undefined(Emitter& out, Value* value, Value* bits) const {
  if (narrowing != nullptr) {
    for (Value** each : {&value, &bits}) {
      *each = isa<CastInst>(narrowing) ? out.CreateZExtOrTrunc(*each, narrowing->getType())
                                       : out.CreateAnd(*each, narrowing->getOperand(1));
    }
  }
  if (comparison == nullptr) return out.CreateIsNotNull(bits);
  Value* other = comparison->getOperand(1 - side);
  if (comparison->isEquality()) {
    Value* known_difference = out.CreateAnd(out.CreateXor(value, other), out.CreateNot(bits));
    return out.CreateAnd(out.CreateIsNotNull(bits), out.CreateIsNull(known_difference));
  }
  // The order is decided if the least and the greatest possible value agree on it.
  const unsigned width = value->getType()->getIntegerBitWidth();
  Value* sign = out.getInt(comparison->isSigned() ? APInt::getSignMask(width) : APInt::getZero(width));
  Value* least = out.CreateOr(out.CreateAnd(value, out.CreateNot(bits)), out.CreateAnd(bits, sign));
  const CmpInst::Predicate order = side == 0 ? comparison->getPredicate() : comparison->getSwappedPredicate();
  return out.CreateXor(out.CreateICmp(order, least, other), out.CreateICmp(order, out.CreateXor(least, bits), other));
}

std::optional<CertainUse> find_certain_use(LoadInst& load) {
  if (load.getType()->isVectorTy() || load.getType()->isAggregateType()) return std::nullopt;
  if (std::optional<CertainUse> strict = find_strict_use(load)) return strict;
  // The slow path reads the value a second time.
  return load.isVolatile() ? std::nullopt : find_deciding_use(load);
}

}  // namespace omnisan
