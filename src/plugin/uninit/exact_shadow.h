// The shadow of intrinsics whose result depends on only a part of their operands, such as a byte shuffle.
//
// The MemorySanitizer pass takes any unset bit in such an operand to spoil the result. But vector code loads whole
// registers on purpose, and then drops what lies beyond its data.
#pragma once

#include "plugin/support/target.h"
#include "plugin/uninit/taps.h"

namespace omnisan {

// Such code also hands its registers to helper functions. So a vector is not checked as an argument or a result, and
// takes its shadow along.
void let_vectors_pass_partly_set(Module& module);

class ExactShadow {
 public:
  // Before that pass. Hides the intrinsics from it.
  explicit ExactShadow(Function& function);

  // After the pass, and before its checks are streamlined.
  void supply();

 private:
  struct Tapped {
    IntrinsicInst* intrinsic;
    Dependence dependence;
    SmallVector<SinkTap, 3> operands;
    SourceTap result;
  };

  std::vector<Tapped> tapped_;
};

}  // namespace omnisan
