// Where uninitialised values came from: a root, and the chain of stores that carried the value since.
#pragma once

#include "depot/stack_depot.h"

namespace omnisan {

//   unused:1 | kind:2 | index:29        Zero is an unknown origin.
struct Origin {
  enum class Kind : u8 { kHeap, kVariable, kStore, kMarked };

  static constexpr unsigned kIndexBits = 29;
  static constexpr u32 kUsedBits = ~u32{0} >> 1;

  static constexpr Origin of(Kind kind, u32 index) { return {static_cast<u32>(kind) << kIndexBits | index}; }
  static constexpr Origin heap(StackId allocation) { return of(Kind::kHeap, allocation); }
  // The program itself declared the memory uninitialised there.
  static constexpr Origin marked(StackId stack) { return of(Kind::kMarked, stack); }

  constexpr Kind kind() const { return static_cast<Kind>(id >> kIndexBits & 3); }
  constexpr u32 index() const { return id & ((1 << kIndexBits) - 1); }
  constexpr bool operator==(const Origin&) const = default;

  u32 id = 0;
};

// Lock-free, but for adding a variable.
class OriginDepot {
 public:
  // Zero means no limit.
  struct Limits {
    u32 chain_length = 0;      // counting the root
    u32 chains_per_stack = 0;  // how many different origins one store may extend
  };

  struct Store {
    bool is_gap() const { return stack == 0; }

    StackId stack;  // zero for a gap, which stands for stores that were left out
    Origin previous;
    u32 length;  // without the gaps
    u32 next;
  };

  struct Variable {
    const char* name;
    const char* function;
    const char* file;
    u32 line;
  };

  // It keeps its count of chains per stack in the tags of `stacks`.
  void start(StackDepot& stacks, Limits limits);

  // Copies the strings, since their library may be unloaded.
  Origin add_variable(const Variable& variable);

  // The origin of a value from `previous` that was stored at `stack`. A full chain loses its oldest store for it. A
  // stack that is at its limit leaves a gap instead.
  Origin chain(Origin previous, StackId stack);

  // `previous` with a gap for a store that is not recorded.
  Origin skip(Origin previous);

  bool is_full(Origin origin) const { return limits_.chain_length != 0 && length_of(origin) >= limits_.chain_length; }

  // Whether the id is one that was handed out. Origins of initialised bytes are arbitrary.
  bool knows(Origin origin) const;

  Origin root_of(Origin origin) const;
  const Store& store(Origin origin) const { return stores_[origin.index()]; }
  const Variable& variable(Origin origin) const { return variables_[origin.index()]; }

 private:
  u32 length_of(Origin origin) const { return origin.kind() == Origin::Kind::kStore ? store(origin).length : 1; }

  Origin link(Origin previous, StackId stack, std::atomic<u32>* stacks_chains = nullptr);
  Origin newest_stores(Origin origin, u32 count);

  StackDepot* stacks_ = nullptr;
  Limits limits_;
  std::atomic<u32>* buckets_ = nullptr;
  NodeTable<Store> stores_;
  NodeTable<Variable> variables_;
};

}  // namespace omnisan
