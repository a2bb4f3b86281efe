#include "plugin/calls/interceptor_names.h"

#include <dlfcn.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace omnisan {
namespace {

void forward_to_next_definition(Function& declaration, StringRef name) {
  Module& module = *declaration.getParent();
  Function* stub =
      Function::Create(declaration.getFunctionType(), GlobalValue::InternalLinkage, "omnisan.next", module);
  stub->setAttributes(declaration.getAttributes());
  stub->addFnAttr("thunk");  // passes variadic arguments on
  declaration.replaceAllUsesWith(stub);
  declaration.setLinkage(GlobalValue::ExternalWeakLinkage);

  PointerType* pointer = declaration.getType();
  auto* target =
      new GlobalVariable(module, pointer, false, GlobalValue::PrivateLinkage, &declaration, "omnisan.target");
  IRBuilder<> out(BasicBlock::Create(module.getContext(), "", stub));
  Value* is_unknown = out.CreateIsNull(out.CreateLoad(pointer, target, /*isVolatile=*/true));
  LoadInst* callee = out.CreateLoad(pointer, target, /*isVolatile=*/true);
  const SmallVector<Value*> arguments(make_pointer_range(stub->args()));
  CallInst* call = out.CreateCall(declaration.getFunctionType(), callee, arguments);
  call->setAttributes(declaration.getAttributes());
  call->setTailCallKind(CallInst::TCK_MustTail);
  call->getType()->isVoidTy() ? out.CreateRetVoid() : out.CreateRet(call);

  out.SetInsertPoint(SplitBlockAndInsertIfThen(is_unknown, callee, /*Unreachable=*/false));
  Value* next = out.CreateIntToPtr(out.getInt64(reinterpret_cast<uintptr_t>(RTLD_NEXT)), pointer);
  const FunctionCallee look_up = module.getOrInsertFunction("dlsym", pointer, pointer, pointer);
  out.CreateStore(out.CreateCall(look_up, {next, out.CreateGlobalString(name)}), target, /*isVolatile=*/true);
}

}  // namespace

void resolve_interceptor_names(Module& module) {
  for (Function& function : module) {
    StringRef name = function.getName();
    if (function.isDeclaration() && function.hasExternalLinkage() && name.consume_front("__interceptor_"))
      forward_to_next_definition(function, name);
  }
}

}  // namespace omnisan
