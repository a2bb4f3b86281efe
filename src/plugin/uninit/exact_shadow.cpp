#include "plugin/uninit/exact_shadow.h"

namespace omnisan {
namespace {

// Computes the shadow of one intrinsic's result from that of its operands.
class ResultShadow {
 public:
  ResultShadow(Emitter& out, IntrinsicInst& intrinsic, ArrayRef<Shadow> operands, Type* type)
      : out_(out), intrinsic_(intrinsic), operands_(operands), type_(type) {}

  Value* by(Dependence dependence) {
    switch (dependence.kind) {
      case Dependence::kPicks: return of_picks(dependence.control, false);
      case Dependence::kPicksBySign: return of_picks(dependence.control, true);
      case Dependence::kSigns: return repeat({unset(0)});
      case Dependence::kNoCommonBit: return as_result(is_overlap_open(false));
      case Dependence::kNoOtherBit: return as_result(is_overlap_open(true));
      case Dependence::kBothKindsOfBit: return as_result(out_.CreateOr(is_overlap_open(false), is_overlap_open(true)));
      case Dependence::kTruthTable: return of_truth_table();
      case Dependence::kNeighbours: return of_neighbours();
      case Dependence::kZeroedBySecond:
        return out_.CreateOr(out_.CreateSelect(out_.CreateIsNull(value(1)), value(1), unset(0)), spread(unset(1)));
      case Dependence::kUpToFirstOne: return of_zero_count();
      case Dependence::kTerminatedStrings: return as_result(out_.CreateOr(is_string_unset(0), is_string_unset(1)));
      case Dependence::kCountedStrings: return as_result(out_.CreateOr(is_prefix_unset(0), is_prefix_unset(2)));
    }
    llvm_unreachable("no such dependence");
  }

 private:
  Value* unset(unsigned index) const { return operands_[index].bits; }
  Value* value(unsigned index) { return out_.CreateBitCast(intrinsic_.getArgOperand(index), unset(index)->getType()); }
  Value* surely_one(Value* bits, Value* shadow) { return out_.CreateAnd(bits, out_.CreateNot(shadow)); }

  // Makes each element with an unset bit wholly unset.
  Value* spread(Value* shadow) { return out_.CreateSExt(out_.CreateIsNotNull(shadow), type_); }

  Value* as_result(Value* is_unset) {
    return out_.CreateSelect(is_unset, Constant::getAllOnesValue(type_), Constant::getNullValue(type_));
  }

  // The same intrinsic, with other first operands.
  Value* repeat(ArrayRef<Value*> first) {
    SmallVector<Value*, 4> arguments(intrinsic_.args());
    for (const auto& [argument, other] : zip(arguments, first))
      argument = out_.CreateBitCast(other, argument->getType());
    return out_.CreateBitCast(out_.CreateCall(intrinsic_.getCalledFunction(), arguments), type_);
  }

  Value* of_picks(unsigned control, bool by_sign) {
    SmallVector<Value*, 3> arguments;
    for (unsigned index = 0; index < operands_.size(); ++index)
      arguments.push_back(index == control ? intrinsic_.getArgOperand(index) : unset(index));
    Value* picked = repeat(arguments);
    if (!unset(control)->getType()->isVectorTy()) return picked;  // an immediate
    return out_.CreateOr(picked, spread(by_sign ? out_.CreateIsNeg(unset(control)) : unset(control)));
  }

  // Whether it is open if the second operand has a bit in common with the first, or with its complement. The tests of
  // floating-point vectors look only at the signs.
  Value* is_overlap_open(bool complement) {
    const auto any = [&](Value* bits) {
      const bool only_signs = intrinsic_.getArgOperand(0)->getType()->isFPOrFPVectorTy();
      return out_.any_bit_set(only_signs ? out_.CreateIsNeg(bits) : bits);
    };
    Value* first = complement ? out_.CreateNot(value(0)) : value(0);
    Value* surely = any(out_.CreateAnd(surely_one(first, unset(0)), surely_one(value(1), unset(1))));
    Value* possibly = any(out_.CreateAnd(out_.CreateOr(first, unset(0)), out_.CreateOr(value(1), unset(1))));
    return out_.CreateAnd(possibly, out_.CreateNot(surely));
  }

  // A bit is unset if flipping any choice of its three inputs' unset bits flips it.
  Value* of_truth_table() {
    Value* actual = repeat({});
    Value* differs = Constant::getNullValue(type_);
    for (unsigned flips = 1; flips < 8; ++flips) {
      SmallVector<Value*, 3> inputs;
      for (unsigned index = 0; index < 3; ++index)
        inputs.push_back((flips >> index & 1) != 0 ? out_.CreateXor(value(index), unset(index)) : value(index));
      differs = out_.CreateOr(out_.CreateXor(repeat(inputs), actual), differs);
    }
    return differs;
  }

  // Each 128 bits of the result come from the pairs in those bits of the first operand, and then of the second.
  Value* of_neighbours() {
    const unsigned count = cast<FixedVectorType>(type_)->getNumElements();
    const unsigned in_half = 64 / type_->getScalarSizeInBits();
    const auto members = [&](unsigned which) {
      SmallVector<int, 16> picks;
      for (unsigned index = 0; index < count; ++index) {
        const unsigned half = index / in_half;
        picks.push_back(static_cast<int>(half % 2 * count + 2 * (half / 2 * in_half + index % in_half) + which));
      }
      return out_.CreateShuffleVector(unset(0), unset(1), picks);
    };
    return spread(out_.CreateOr(members(0), members(1)));
  }

  Value* of_zero_count() {
    const auto zeros = [&](Value* bits) {
      return out_.CreateBinaryIntrinsic(intrinsic_.getIntrinsicID(), bits, out_.getFalse());
    };
    Value* is_open = out_.CreateICmpULT(zeros(unset(0)), zeros(surely_one(value(0), unset(0))));
    // For some callers zero has no count.
    const bool refuses_zero = cast<ConstantInt>(intrinsic_.getArgOperand(1))->isOne();
    return as_result(refuses_zero ? out_.CreateOr(is_open, out_.CreateIsNull(value(0))) : is_open);
  }

  // A bit for each character that is not zero.
  Value* nonzero_characters(Value* bits) {
    const unsigned count = characters_compared_by(intrinsic_);
    Value* characters = out_.CreateBitCast(bits, FixedVectorType::get(out_.getIntNTy(128 / count), count));
    return out_.as_integer(out_.CreateBitCast(out_.CreateIsNotNull(characters), out_.getIntNTy(count)));
  }

  Value* is_unset_before(unsigned string, Value* length) {
    Value* within = out_.CreateSub(out_.CreateShl(out_.getInt64(1), length), out_.getInt64(1));
    return out_.CreateIsNotNull(out_.CreateAnd(nonzero_characters(unset(string)), within));
  }

  Value* is_string_unset(unsigned string) {
    Value* terminators = out_.CreateNot(nonzero_characters(out_.CreateOr(value(string), unset(string))));
    return is_unset_before(string, out_.CreateBinaryIntrinsic(Intrinsic::cttz, terminators, out_.getFalse()));
  }

  // The length is the next operand, and its sign does not count.
  Value* is_prefix_unset(unsigned string) {
    Value* length = out_.as_integer(out_.CreateBinaryIntrinsic(Intrinsic::abs, value(string + 1), out_.getFalse()));
    length = out_.CreateBinaryIntrinsic(Intrinsic::umin, length, out_.getInt64(characters_compared_by(intrinsic_)));
    return out_.CreateOr(is_unset_before(string, length), out_.any_bit_set(unset(string + 1)));
  }

  Emitter& out_;
  IntrinsicInst& intrinsic_;
  ArrayRef<Shadow> operands_;
  Type* type_;
};

template <typename FunctionOrCall>
void allow_unset_vectors(FunctionOrCall& signature) {
  const FunctionType& type = *signature.getFunctionType();
  if (type.getReturnType()->isVectorTy()) signature.removeRetAttr(Attribute::NoUndef);
  for (unsigned index = 0; index < type.getNumParams(); ++index) {
    if (type.getParamType(index)->isVectorTy()) signature.removeParamAttr(index, Attribute::NoUndef);
  }
}

}  // namespace

void let_vectors_pass_partly_set(Module& module) {
  for (Function& function : module) {
    allow_unset_vectors(function);
    for (Instruction& instruction : instructions(function)) {
      if (auto* call = dyn_cast<CallBase>(&instruction)) allow_unset_vectors(*call);
    }
  }
}

ExactShadow::ExactShadow(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    if (intrinsic == nullptr || is_hidden(instruction)) continue;
    if (const std::optional<Dependence> dependence = dependence_of(*intrinsic))
      tapped_.push_back({intrinsic, *dependence});
  }
  for (Tapped& tapped : tapped_) {
    hide(*tapped.intrinsic);
    for (Value* operand : tapped.intrinsic->args()) tapped.operands.emplace_back(operand, tapped.intrinsic);
    tapped.result = SourceTap(*tapped.intrinsic);
  }
}

void ExactShadow::supply() {
  for (Tapped& tapped : tapped_) {
    SmallVector<Shadow, 3> operands;
    for (SinkTap& tap : tapped.operands) operands.push_back(tap.read());
    Emitter out(tapped.intrinsic);
    Value* bits = ResultShadow(out, *tapped.intrinsic, operands, tapped.result.shadow_type()).by(tapped.dependence);
    Value* origin = operands.front().origin;
    for (const Shadow& operand : drop_begin(operands)) {
      if (!isa<Constant>(operand.bits))
        origin = out.CreateSelect(out.any_bit_set(operand.bits), operand.origin, origin);
    }
    tapped.result.supply({bits, origin});
  }
}

}  // namespace omnisan
