// Applies a contract where its function is called, which also covers static libraries.
//
// The program may have an instrumented function of the same name in another translation unit. Such a definition comes
// with a marker symbol. A call refers to the marker weakly, and its effects are off if the linker has found one.
#pragma once

#include "plugin/contracts/contract.h"
#include "plugin/support/emitter.h"

namespace omnisan {

// Null unless the callee is defined elsewhere, and has a contract whose signature fits the call.
const Contract* contract_of(const CallBase& call);

// Adds the marker, if a contract has the name of this instrumented function.
void mark_definition(Function& function);

class ContractCall {
 public:
  // Emits the effects that come before the call.
  ContractCall(Emitter& out, CallBase& call, const Contract& contract, u32 checks);

  // Emits the rest.
  void finish();

 private:
  void emit(const Effect& effect);
  void emit_repeated(const Effect& effect, Value* first);
  void emit_once(const Effect& effect, Value* first);
  void emit_definition(const Effect& effect, Value* first);
  void emit_format(const Effect& effect, Value* format, u32 width);
  void save_old_values(const Expression& expression);
  void save_format_arguments(const Effect& effect);
  bool is_harmless(const Effect& effect) const;
  Value* evaluate(const Expression& expression);
  Value* evaluate_logic(const Expression& expression);
  Value* operand_or_no_limit(const std::vector<Expression>& operands, usize index);
  Value* address(const Expression& expression);
  Value* widen(Value* value, bool is_unsigned);
  Value* function_name();
  Value* shared_string(const Twine& label, StringRef text);

  Emitter& out_;
  CallBase& call_;
  const Contract& contract_;
  u32 checks_;
  Value* applies_ = nullptr;  // there is no marker; inside a definition or a repetition, plainly true
  Value* enabled_ = nullptr;  // that, and the condition of the effect at hand
  SmallVector<Value*> arguments_of_definition_;  // of the one at hand; empty outside
  SmallDenseMap<const Expression*, Value*> old_values_;
  SmallDenseMap<const Effect*, std::array<Value*, 2>> format_arguments_;  // where they are, and their count
  SmallVector<Value*, 2> library_;                                        // the arguments of enter_library
};

}  // namespace omnisan
