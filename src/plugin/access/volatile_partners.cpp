#include "plugin/access/volatile_partners.h"

#include <llvm/ADT/SmallSet.h>

#include "plugin/support/platform/inline_assembly.h"

namespace omnisan {
namespace {

bool is_only_loaded_and_stored(const Value* pointer) {
  return all_of(pointer->uses(), [](const Use& use) {
    const User* user = use.getUser();
    if (isa<GEPOperator>(user)) return is_only_loaded_and_stored(user);
    return isa<LoadInst, LifetimeIntrinsic, MemIntrinsic>(user) ||
           (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex());
  });
}

bool may_reach_assembly(const Value* pointer) {
  const Value* object = getUnderlyingObject(pointer);
  return !isa<GlobalVariable, AllocaInst>(object) || !is_only_loaded_and_stored(object);
}

}  // namespace

void make_volatile_partners_atomic(Module& module) {
  SmallSet<u64, 4> sizes;
  SmallVector<Instruction*> accesses;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (const auto* call = dyn_cast<CallBase>(&instruction)) {
        for (const AssemblyAtomic& atomic : read_inline_assembly(*call).atomics) sizes.insert(atomic.size);
      } else if (isa<LoadInst, StoreInst>(instruction) && instruction.isVolatile() && !instruction.isAtomic()) {
        accesses.push_back(&instruction);
      }
    }
  }
  for (Instruction* access : accesses) {
    Type* type = getLoadStoreType(access);
    const u64 size = module.getDataLayout().getTypeStoreSize(type);
    if (!sizes.contains(size) || !type->isIntOrPtrTy() || size > 8 || getLoadStoreAlignment(access) < size ||
        !may_reach_assembly(getLoadStorePointerOperand(access))) {
      continue;
    }
    if (auto* load = dyn_cast<LoadInst>(access)) {
      load->setAtomic(AtomicOrdering::Acquire);
    } else {
      cast<StoreInst>(access)->setAtomic(AtomicOrdering::Release);
    }
  }
}

}  // namespace omnisan
