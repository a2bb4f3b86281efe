// Stores each call stack once and names it by a 32-bit id.
#pragma once

#include <span>

#include "base/containers/node_table.h"

namespace omnisan {

// 0 is the empty stack.
using StackId = u32;

// The stacks form a tree of calls: an id names a return address and the id of the stack below it. So a stack that
// differs from a known one by a frame costs one step and one node, however deep it is.
//
// Lock-free and safe in a signal handler. When the storage is full, a new stack loses its innermost frames.
class StackDepot {
 public:
  struct Node {
    uptr pc;
    StackId caller;
    std::atomic<StackId> first_callee;
    StackId next;  // the next callee of `caller`
    // Free for the depot's owner to use.
    std::atomic<u32> tag;
  };
  static_assert(sizeof(Node) == 24);

  NodeTable<Node>& nodes() { return nodes_; }

  // The stack `caller` with one more frame on top.
  StackId extend(StackId caller, uptr pc);

  // `frames` has the innermost first.
  StackId put(std::span<const uptr> frames);

  // Fills `frames` from the innermost outwards, as far as it reaches, and returns how many it filled.
  usize get(StackId stack, std::span<uptr> frames) const;

  uptr top_of(StackId stack) const { return nodes_[stack].pc; }
  StackId caller_of(StackId stack) const { return nodes_[stack].caller; }

 private:
  NodeTable<Node> nodes_;
};

// One thread's memory of recent steps in a depot, which spares it the walk along a list of callees.
class StackCache {
 public:
  OMNISAN_INLINE StackId extend(StackDepot& depot, StackId caller, uptr pc) {
    Step& step = steps_[((pc + caller * u64{0x10001}) * 0x9e3779b97f4a7c15) >> (64 - kSizeLog)];
    if (step.pc != pc || step.caller != caller) [[unlikely]]
      step = {pc, caller, depot.extend(caller, pc)};
    return step.result;
  }

 private:
  static constexpr unsigned kSizeLog = 10;

  struct Step {
    uptr pc;
    StackId caller;
    StackId result;
  };

  Step steps_[1 << kSizeLog] = {};
};

}  // namespace omnisan
