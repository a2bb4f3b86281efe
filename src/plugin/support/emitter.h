// Writes instrumentation: calls of the runtime, the thread's block, the planes, and rare branches.
#pragma once

#include "abi/entry_points.h"
#include "abi/platform/address_map.h"
#include "plugin/support/llvm.h"

namespace omnisan {

enum class Entry : u8 {
#define ENTRY(convention, result, name, ...) name,
  OMNISAN_ENTRY_POINTS(ENTRY)
#undef ENTRY
};

Function* declare_entry(Module& module, Entry entry);

// Hides an instruction from the MemorySanitizer pass, which then takes its result as initialised.
inline void hide(Instruction& instruction) {
  instruction.setMetadata(LLVMContext::MD_nosanitize, MDNode::get(instruction.getContext(), {}));
}

inline bool is_hidden(const Instruction& instruction) { return instruction.hasMetadata(LLVMContext::MD_nosanitize); }

// For a branch whose first way is hardly ever taken.
inline MDNode* rare_weights(LLVMContext& context) { return MDBuilder(context).createBranchWeights(1, 1 << 20); }

// All that it makes is hidden, and has the source location of the instruction that it started at.
class Emitter : public IRBuilder<ConstantFolder, IRBuilderCallbackInserter> {
 public:
  explicit Emitter(Instruction* before);

  // Goes on before another instruction, with the same source location.
  void move_to(Instruction* before) {
    const DebugLoc location = getCurrentDebugLocation();
    SetInsertPoint(before);
    SetCurrentDebugLocation(location);
  }
  Instruction* here() { return &*GetInsertPoint(); }
  Module& module() { return *GetInsertBlock()->getModule(); }

  // Pointers and integers are converted to what the entry takes.
  CallInst* call(Entry entry, ArrayRef<Value*> arguments = {});

  // Each goes on in a new block that runs only if `condition` holds, and returns the instruction after that block.
  Instruction* enter_block(Value* condition, MDNode* weights = nullptr);
  Instruction* enter_rare_block(Value* condition);

  // After a rare block, before `rest`: `rare` if it ran and `usual` if not. The emitter must still be in the block.
  Value* merge(Instruction* rest, Value* usual, Value* rare);

  Value* offset(Value* pointer, i64 bytes) { return CreatePtrAdd(pointer, getInt64(bytes)); }
  Value* as_integer(Value* value);
  Value* load_word(Value* pointer) { return CreateLoad(getInt64Ty(), pointer); }

  Value* thread_local_variable(StringRef name);
  Value* thread_field(usize field_offset) { return offset(thread_local_variable("__omnisan_thread"), field_offset); }

  // Whether any bit of a shadow value, which may be a vector or an aggregate, is set.
  Value* any_bit_set(Value* shadow);
};

// An address, split so that all the fields of an object share one computation of their place in the planes.
struct SplitAddress {
  static SplitAddress of(Value* pointer, const DataLayout& layout);

  SplitAddress plus(i64 distance) const { return {base, offset + distance}; }

  // Computed anew where it is needed, so that the usual path can leave the sum to its addressing modes.
  Value* whole(Emitter& out) const { return out.CreateAdd(out.as_integer(base), out.getInt64(offset)); }
  Value* shadow(Emitter& out) const;
  // The hot word at `distance` bytes from the address. With `aligned` that is a multiple of 8 already.
  Value* hot_word(Emitter& out, i64 distance, bool aligned) const;

  Value* base;
  i64 offset;
};

}  // namespace omnisan
