#include "plugin/uninit/taps.h"

#include <llvm/Transforms/Instrumentation/MemorySanitizer.h>

#include "plugin/support/settings.h"

namespace omnisan {
namespace {

constexpr StringLiteral kValueTap = "omnisan.tap";
constexpr StringLiteral kDemandTap = "omnisan.demand";

CallInst* add_tap(StringRef name, Type* result, ArrayRef<Value*> arguments, Instruction* before) {
  IRBuilder<> out(before);
  Value* tap = before->getModule()->getOrInsertFunction(name, out.getVoidTy()).getCallee();
  const SmallVector<Type*, 1> types(map_range(arguments, [](const Value* argument) { return argument->getType(); }));
  CallInst* call = out.CreateCall(FunctionType::get(result, types, false), tap, arguments);
  call->setDoesNotThrow();
  return call;
}

bool points_into(const Value* address, StringRef array) {
  while (const auto* expression = dyn_cast<ConstantExpr>(address)) address = expression->getOperand(0);
  return address->getName() == array;
}

template <typename Access>
bool is_access_to(const Instruction* instruction, StringRef array) {
  const auto* access = dyn_cast_or_null<Access>(instruction);
  return access != nullptr && points_into(access->getPointerOperand(), array);
}

// The taps rely on what the pass puts beside a call.
template <typename Access>
Instruction* expect_access_to(Instruction* instruction, StringRef array) {
  if (!is_access_to<Access>(instruction, array))
    report_fatal_error(
        "omnisan: this LLVM's MemorySanitizer pass is not supported: it does not use " + array + " as expected", false);
  return instruction;
}

Value* take_stored_value(Instruction* store) {
  Value* value = cast<StoreInst>(store)->getValueOperand();
  store->eraseFromParent();
  return value;
}

void erase_users(Value* value) {
  for (User* user : SmallSetVector<User*, 16>(value->user_begin(), value->user_end())) {
    erase_users(user);
    if (auto* instruction = dyn_cast<Instruction>(user)) instruction->eraseFromParent();
  }
}

void redirect(Module& module, StringRef name, Entry entry) {
  Function* theirs = module.getFunction(name);
  if (theirs == nullptr) return;
  for (User* user : make_early_inc_range(theirs->users())) {
    auto* call = cast<CallInst>(user);
    call->replaceAllUsesWith(Emitter(call).call(entry, {call->getArgOperand(0)}));
    call->eraseFromParent();
  }
}

}  // namespace

SourceTap::SourceTap(Instruction& value)
    : value_(&value), call_(add_tap(kValueTap, value.getType(), {}, value.getNextNode())) {
  call_->setDebugLoc(value.getDebugLoc());
  value.replaceAllUsesWith(call_);
}

void SourceTap::supply(Shadow shadow) {
  expect_access_to<StoreInst>(call_->getPrevNode(), "__msan_retval_tls")->eraseFromParent();
  for (const auto& [array, supplied] :
       {std::pair{"__msan_retval_tls", shadow.bits}, std::pair{"__msan_retval_origin_tls", shadow.origin}}) {
    Instruction* load = expect_access_to<LoadInst>(call_->getNextNode(), array);
    load->replaceAllUsesWith(supplied);
    load->eraseFromParent();
  }
  call_->replaceAllUsesWith(value_);
  call_->eraseFromParent();
}

SinkTap::SinkTap(Value* value, Instruction* before)
    : call_(add_tap(kValueTap, Type::getVoidTy(value->getContext()), {value}, before)) {}

Shadow SinkTap::read() {
  Shadow shadow{nullptr, ConstantInt::get(Type::getInt32Ty(call_->getContext()), 0)};
  if (is_access_to<StoreInst>(call_->getPrevNode(), "__msan_param_origin_tls"))
    shadow.origin = take_stored_value(call_->getPrevNode());
  shadow.bits = take_stored_value(expect_access_to<StoreInst>(call_->getPrevNode(), "__msan_param_tls"));
  call_->eraseFromParent();
  return shadow;
}

void demand_initialized(Value* value, Instruction* user) {
  if (isa<Constant>(value) && !isa<UndefValue>(value)) return;
  add_tap(kDemandTap, Type::getVoidTy(value->getContext()), {value}, user)->addParamAttr(0, Attribute::NoUndef);
}

void propagate_shadow(Module& module, ModuleAnalysisManager& analyses) {
  // The pass still touches the planes for arguments in memory, for inline assembly and for odd intrinsics.
  set_llvm_option("msan-xor-mask", Twine(kPlaneFlip));
  set_llvm_option("msan-shadow-base", Twine(kShadowSkew));
  set_llvm_option("msan-origin-base", Twine(kOriginDistance));
  set_llvm_option("msan-instrumentation-with-call-threshold", "-1");
  set_llvm_option("msan-disambiguate-warning-threshold", "1000000");
  MemorySanitizerPass(
      MemorySanitizerOptions(/*TrackOrigins=*/2, /*Recover=*/true, /*Kernel=*/false, /*EagerChecks=*/true))
      .run(module, analyses);

  redirect(module, "__msan_warning_with_origin", Entry::used_uninitialized);
  redirect(module, "__msan_chain_origin", Entry::chain_origin);
  // Variadic arguments are checked at the call, and count as initialised in the callee.
  for (const StringRef unused :
       {"__msan_va_arg_tls", "__msan_va_arg_origin_tls", "__msan_va_arg_overflow_size_tls", kDemandTap.data()}) {
    if (GlobalValue* value = module.getNamedValue(unused)) erase_users(value);
  }
}

}  // namespace omnisan
