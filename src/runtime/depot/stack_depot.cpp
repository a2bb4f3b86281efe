#include "depot/stack_depot.h"

namespace omnisan {

StackId StackDepot::extend(StackId caller, uptr pc) {
  const StackId found = find_or_add(
      nodes_, nodes_[caller].first_callee, [pc](const Node& node) { return node.pc == pc; },
      [pc, caller](Node& node) {
        node.pc = pc;
        node.caller = caller;
      });
  return found != 0 ? found : caller;
}

StackId StackDepot::put(std::span<const uptr> frames) {
  StackId stack = 0;
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) stack = extend(stack, *frame);
  return stack;
}

usize StackDepot::get(StackId stack, std::span<uptr> frames) const {
  usize count = 0;
  for (; stack != 0 && count < frames.size(); stack = caller_of(stack)) frames[count++] = top_of(stack);
  return count;
}

}  // namespace omnisan
