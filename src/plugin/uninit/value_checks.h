// Makes the MemorySanitizer pass's checks of values cheaper.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/ValueHandle.h>

#include "plugin/support/emitter.h"

namespace omnisan {

class ValueChecks {
 public:
  // Before that pass, to learn which values are the program's.
  explicit ValueChecks(Function& function);

  // After the accesses have supplied their shadow.
  void streamline();

 private:
  struct Check {
    BranchInst* branch;
    BasicBlock* rest;
  };

  bool find_sources(Value* value, SmallVectorImpl<Value*>& sources, unsigned& steps) const;
  void forget_checked_shadow(ArrayRef<Check> checks) const;
  void test_sources_first(const Check& check) const;

  Function& function_;
  std::vector<WeakVH> values_before_;  // some are erased meanwhile, and their addresses used again
  DenseSet<const Value*> program_values_;
  bool computes_with_undefined_ = false;
};

}  // namespace omnisan
