// Reads its input as a module that starts with .eh_frame_hdr, and as an expression, and steps out of a frame with each.
#include "symbolize/unwind/expression.h"
#include "symbolize/unwind/frame_rules.h"
#include "symbolize/unwind/step_cache.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace omnisan;
  using namespace omnisan::unwind;
  const u64 stack[64] = {};
  Registers callee;
  for (unsigned number = 0; number < kRegisterCount; ++number) callee.set(number, address_of(&stack[number]));
  StackMemory memory;
  evaluate(Reader({data, size}), address_of(stack), callee, memory);

  const uptr begin = address_of(data);
  const UnwindTable table({begin, begin + size}, begin);
  for (uptr pc = begin - 0x400; pc < begin; pc += 23) {
    FrameRules rules;
    if (!table.find(pc, rules)) continue;
    Step::from(rules);
    Registers registers = callee;
    table.apply(rules, registers, memory);
  }
  return 0;
}
