#include "plugin/contracts/call_site.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SaveAndRestore.h>

#include "plugin/contracts/builtin.h"
#include "plugin/contracts/table.h"
#include "plugin/support/settings.h"
#include "plugin/support/target.h"

namespace omnisan {
namespace {

constexpr u32 kNarrow = 1;
constexpr u32 kWide = 4;

ContractTable load_contracts(LLVMContext& context) {
  ContractTable table;
  using Author = ContractTable::Author;
  const auto add = [&](StringRef name, StringRef text, Vocabulary& vocabulary, Author author) {
    for (const std::string& message : table.add_file(name, text, vocabulary, author)) context.emitError(message);
  };
  // Our own files share their definitions. Users do not see those, so that we are free to change them.
  Vocabulary ours;
  for (const auto& [library, text] : builtin_contracts()) {
    if (is_modelled(library)) {
      add("omnisan's contracts for " + std::string(library), text, ours, Author::kOmnisan);
    } else {
      ContractTable().add_file(library, text, ours);  // for its definitions alone
    }
  }
  for (const std::string& path : contract_files()) {
    if (const auto file = MemoryBuffer::getFile(path)) {
      Vocabulary of_file;
      add(path, (*file)->getBuffer(), of_file, Author::kUser);
    } else {
      context.emitError("cannot read the contracts in " + path + ": " + file.getError().message());
    }
  }
  return table;
}

// __interceptor_NAME is the library's NAME, for a program that has one of its own.
StringRef symbol_of(const Function& function) {
  StringRef symbol = GlobalValue::dropLLVMManglingEscape(function.getName());
  symbol.consume_front("__interceptor_");
  return symbol;
}

const Contract* find_contract(const Function& function) {
  static const ContractTable table = load_contracts(function.getContext());
  return table.find(symbol_of(function).str());
}

bool is_integer(const Type* type) { return type->isIntegerTy() && type->getIntegerBitWidth() <= 64; }

bool is_scalar(const Type* type) { return is_integer(type) || type->isPointerTy(); }

bool is_zero(const Value* value) { return isa<Constant>(value) && cast<Constant>(value)->isNullValue(); }

bool only_reads_string(const Effect& effect) {
  if (!effect.definition) return effect.verb == Verb::kReadsString;
  return effect.operands.size() == 1 && all_of(effect.definition->effects, [](const Effect& part) {
           return part.operands[0].operation == Operation::kParameter && !part.repetition && only_reads_string(part);
         });
}

bool fits(const Contract& contract, const CallBase& call) {
  if (contract.uses_result && !is_scalar(call.getType())) return false;
  if (!contract.has_signature) return true;
  if (call.arg_size() < contract.least_arguments) return false;
  if (call.arg_size() > contract.parameters.size() && !contract.takes_more) return false;
  for (const auto& [parameter, argument] : zip(contract.parameters, call.args())) {
    if (parameter == Parameter::kInteger && !is_integer(argument->getType())) return false;
    if (parameter == Parameter::kPointer && !argument->getType()->isPointerTy()) return false;
    if (parameter == Parameter::kAddress && !is_scalar(argument->getType())) return false;
  }
  // Without variadic arguments, a va_list follows the format.
  return call.getFunctionType()->isVarArg() || all_of(contract.effects, [&](const Effect& effect) {
           if (!effect.has_format()) return true;
           const u64 list = effect.operands[0].value + 1;
           return list < call.arg_size() && call.getArgOperand(list)->getType()->isPointerTy();
         });
}

GlobalVariable* marker_of(Function& function) {
  Module& module = *function.getParent();
  const std::string name = ("__omnisan_defines_" + GlobalValue::dropLLVMManglingEscape(function.getName())).str();
  if (GlobalVariable* known = module.getNamedGlobal(name)) return known;
  return new GlobalVariable(module, Type::getInt8Ty(module.getContext()), true, GlobalValue::ExternalWeakLinkage,
                            nullptr, name);
}

// The name that the programmer wrote.
std::string readable_name(StringRef symbol) {
  if (symbol.starts_with("_Z")) return demangle(symbol);
  if (symbol.consume_front("__sanitizer_syscall_pre_impl_") || symbol.consume_front("__sanitizer_syscall_post_impl_"))
    return symbol.str();
  if (symbol.consume_front("__isoc99_") || symbol.consume_front("__isoc23_")) return symbol.str();
  return (symbol.starts_with("__") && symbol.ends_with("_chk") ? symbol.drop_front(2).drop_back(4) : symbol).str();
}

// On the machine stack, which has no shadow to keep up.
AllocaInst* add_words(Function& function, u64 count) {
  Emitter entry(&function.getEntryBlock().front());
  return entry.CreateAlloca(ArrayType::get(entry.getInt64Ty(), count));
}

}  // namespace

const Contract* contract_of(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  const Contract* contract = callee != nullptr && callee->isDeclarationForLinker() ? find_contract(*callee) : nullptr;
  return contract != nullptr && fits(*contract, call) ? contract : nullptr;
}

void mark_definition(Function& function) {
  const Contract* contract = find_contract(function);
  if (contract == nullptr || contract->effects.empty() || function.hasLocalLinkage()) return;
  GlobalVariable* marker = marker_of(function);
  marker->setInitializer(Constant::getNullValue(marker->getValueType()));
  marker->setLinkage(GlobalValue::WeakODRLinkage);
  marker->setVisibility(function.getVisibility());
}

ContractCall::ContractCall(Emitter& out, CallBase& call, const Contract& contract, u32 checks)
    : out_(out), call_(call), contract_(contract), checks_(checks) {
  if (all_of(contract.effects, [&](const Effect& effect) { return is_harmless(effect); })) return;
  applies_ = out.CreateIsNull(marker_of(*call.getCalledFunction()));
  for (const Effect& effect : contract.effects) {
    enabled_ = applies_;
    for (const Expression& operand : effect.operands) save_old_values(operand);
    if (effect.condition) save_old_values(*effect.condition);
    if (effect.repetition) save_old_values(effect.repetition->count), save_old_values(effect.repetition->step);
    if (effect.has_format()) save_format_arguments(effect);
    if (!effect.comes_after && !effect.synchronizes()) emit(effect);
  }
  // Last, so that the release covers the accesses. Nothing can follow a tail call, which must leave the library.
  const auto synchronizing = find_if(contract.effects, [](const Effect& effect) { return effect.synchronizes(); });
  if (synchronizing != contract.effects.end() && !call.isMustTailCall()) emit(*synchronizing);
}

void ContractCall::finish() {
  if (!library_.empty()) out_.call(Entry::leave_library, library_);
  for (const Effect& effect : contract_.effects) {
    if (effect.comes_after) emit(effect);
  }
}

// Whether it is known already that there is nothing to check.
bool ContractCall::is_harmless(const Effect& effect) const {
  if (effect.verb == Verb::kMaySynchronize) return true;
  if (effect.has_state()) return (checks_ & kChecksRace) == 0;
  if (effect.operands[0].operation != Operation::kParameter || !arguments_of_definition_.empty()) return false;
  const Value* pointer = call_.getArgOperand(effect.operands[0].value);
  if (isa<ConstantPointerNull>(pointer)) return true;
  StringRef text;
  if (effect.repetition || !pointer->getType()->isPointerTy()) return false;
  if (!getConstantStringInfo(pointer, text, false) || !text.contains('\0')) return false;
  if (only_reads_string(effect)) return true;
  return effect.verb == Verb::kPrints && call_.getFunctionType()->isVarArg() &&
         none_of(drop_begin(call_.args(), call_.getFunctionType()->getNumParams()),
                 [](const Use& argument) { return argument->getType()->isPointerTy(); });
}

void ContractCall::emit(const Effect& effect) {
  if (is_harmless(effect)) return;
  enabled_ = applies_;
  if (effect.condition) {
    Value* condition = evaluate(*effect.condition);
    if (is_zero(condition) && !effect.has_format()) return;
    enabled_ = out_.CreateAnd(applies_, out_.CreateIsNotNull(condition));
  }
  Value* first = address(effect.operands[0]);
  if (!effect.repetition && !effect.definition) return emit_once(effect, first);
  // These are many calls, so one branch goes around them.
  Instruction* rest = out_.enter_block(out_.CreateIsNotNull(first));
  const SaveAndRestore<Value*> inside(applies_, out_.getTrue());
  enabled_ = applies_;
  effect.repetition ? emit_repeated(effect, first) : emit_once(effect, first);
  out_.move_to(rest);
}

void ContractCall::emit_repeated(const Effect& effect, Value* first) {
  Value* count = evaluate(effect.repetition->count);
  Value* step = evaluate(effect.repetition->step);
  out_.enter_block(out_.CreateICmpSGT(count, out_.getInt64(0)));
  BasicBlock* head = out_.GetInsertBlock();
  BasicBlock* body = head->splitBasicBlock(head->getTerminator());
  BasicBlock* exit = body->splitBasicBlock(body->getTerminator());
  Instruction* straight_on = body->getTerminator();
  out_.move_to(straight_on);
  PHINode* index = out_.CreatePHI(out_.getInt64Ty(), 2);
  emit_once(effect, out_.CreateAdd(first, out_.CreateMul(index, step)));
  Value* next = out_.CreateAdd(index, out_.getInt64(1));
  index->addIncoming(out_.getInt64(0), head);
  index->addIncoming(next, out_.GetInsertBlock());
  out_.CreateCondBr(out_.CreateICmpSLT(next, count), body, exit);
  out_.move_to(exit->getTerminator());
  straight_on->eraseFromParent();
}

void ContractCall::emit_definition(const Effect& effect, Value* first) {
  SmallVector<Value*> arguments{first};
  for (const Expression& operand : drop_begin(effect.operands)) arguments.push_back(evaluate(operand));
  const SaveAndRestore inside(arguments_of_definition_, std::move(arguments));
  for (const Effect& part : effect.definition->effects) emit(part);
}

void ContractCall::emit_once(const Effect& effect, Value* first) {
  const auto operand = [&](usize index) { return operand_or_no_limit(effect.operands, index); };
  const auto access = [&](Entry entry, u32 flags, std::initializer_list<Value*> rest) {
    SmallVector<Value*> arguments{function_name(), out_.getInt32(flags), first};
    arguments.append(rest);
    out_.call(entry, arguments);
  };
  const auto string = [&](u32 flags, u32 width) {
    access(Entry::contract_string, flags, {operand(1), out_.getInt32(width)});
  };
  const auto compare = [&](Comparison comparison) {
    access(Entry::contract_compare, checks_, {operand(1), operand(2), out_.getInt32(static_cast<u32>(comparison))});
  };
  const auto seek = [&](Comparison comparison) {
    out_.call(Entry::contract_seek, {first, operand(1), operand(2), operand(3),
                                     out_.getInt32(static_cast<u32>(comparison)), evaluate({Operation::kResult})});
  };
  const auto state = [&](u32 flags, bool is_locked) {
    Value* name = shared_string("__omnisan_state_" + effect.state, effect.state);
    access(Entry::contract_state, flags, {name, out_.getInt32(is_locked ? 1 : 0)});
  };
  // clang-format off
  switch (effect.verb) {
    case Verb::kDefined: return emit_definition(effect, first);
    case Verb::kReads: return access(Entry::contract_range, checks_, {operand(1)});
    case Verb::kPeeks: return access(Entry::contract_range, checks_ & ~kChecksValue, {operand(1)});
    case Verb::kWrites: return access(Entry::contract_range, checks_ | kWrites, {operand(1)});
    case Verb::kReadsString: return string(checks_, kNarrow);
    case Verb::kWritesString: return string(checks_ | kWrites, kNarrow);
    case Verb::kReadsWide: return string(checks_, kWide);
    case Verb::kWritesWide: return string(checks_ | kWrites, kWide);
    case Verb::kReadsVector: return access(Entry::contract_vector, checks_, {operand(1), operand(2)});
    case Verb::kWritesVector: return access(Entry::contract_vector, checks_ | kWrites, {operand(1), operand(2)});
    case Verb::kCompares: return compare(Comparison::kBytes);
    case Verb::kComparesStrings: return compare(Comparison::kStrings);
    case Verb::kComparesCaseless: return compare(Comparison::kCaselessStrings);
    case Verb::kComparesWide: return compare(Comparison::kWideStrings);
    case Verb::kSeeks: return seek(Comparison::kBytes);
    case Verb::kSeeksString: return seek(Comparison::kStrings);
    case Verb::kSeeksCaseless: return seek(Comparison::kCaselessStrings);
    case Verb::kReadsState: return state(checks_, false);
    case Verb::kChangesState: return state(checks_ | kWrites, false);
    case Verb::kChangesStateLocked: return state(checks_ | kWrites, true);
    case Verb::kChangesStream: return access(Entry::contract_stream, checks_ & ~kChecksValue, {});
    case Verb::kDisjoint: return access(Entry::contract_disjoint, checks_ | kWrites, {operand(1), operand(2), operand(3)});
    case Verb::kPrints: case Verb::kScans: return emit_format(effect, first, kNarrow);
    case Verb::kPrintsWide: case Verb::kScansWide: return emit_format(effect, first, kWide);
    case Verb::kRenews: out_.call(Entry::contract_renew, {first, operand(1)}); return;
    case Verb::kAcquires: out_.call(Entry::contract_acquire, {first}); return;
    case Verb::kReleases: out_.call(Entry::contract_release, {first}); return;
    case Verb::kReleasesAtExit: out_.call(Entry::contract_release_at_exit, {first}); return;
    case Verb::kMaySynchronize: return;
    case Verb::kSynchronizes: library_ = {first, effect.operands.size() > 1 ? address(effect.operands[1]) : out_.getInt64(0)}; break;
    case Verb::kSynchronizesAt: library_ = {out_.getInt64(0), first}; break;
  }
  // clang-format on
  out_.call(Entry::enter_library, library_);
}

void ContractCall::emit_format(const Effect& effect, Value* format, u32 width) {
  const auto [words, count] = format_arguments_.lookup(&effect);
  SmallVector<Value*> arguments{function_name(), out_.getInt32(checks_), format, words, count, out_.getInt32(width)};
  if (effect.scans()) arguments.push_back(evaluate({Operation::kResult}));
  out_.call(effect.scans() ? Entry::contract_scan : Entry::contract_print, arguments);
  out_.CreateLifetimeEnd(words);
}

void ContractCall::save_old_values(const Expression& expression) {
  for (const Expression& operand : expression.operands) save_old_values(operand);
  if (expression.operation != Operation::kOld) return;
  Value* value = evaluate(expression.operands[0]);
  old_values_[&expression] = value;
}

// The callee uses a va_list up, so the runtime gets a copy.
void ContractCall::save_format_arguments(const Effect& effect) {
  if (is_harmless(effect)) return;
  constexpr u64 kVaListWords = kVaListSize / 8;
  const bool is_variadic = call_.getFunctionType()->isVarArg();
  const unsigned fixed = call_.getFunctionType()->getNumParams();
  const u64 count = is_variadic ? call_.arg_size() - fixed : kVaListWords;
  Value* words = add_words(*call_.getFunction(), count + 1);
  out_.CreateLifetimeStart(words);
  // If the program has a function of its own by this name, that argument may be anything.
  Value* list =
      is_variadic ? nullptr : out_.CreateSelect(applies_, call_.getArgOperand(effect.operands[0].value + 1), words);
  for (unsigned index = 0; index < count; ++index) {
    Value* word =
        is_variadic ? widen(call_.getArgOperand(fixed + index), false) : out_.load_word(out_.offset(list, 8 * index));
    out_.CreateStore(word, out_.offset(words, 8 * index));
  }
  format_arguments_[&effect] = {words, out_.getInt64(is_variadic ? count : kInVaList)};
}

Value* ContractCall::evaluate(const Expression& expression) {
  const auto operand = [&](usize index) { return operand_or_no_limit(expression.operands, index); };
  const auto binary = [&](Instruction::BinaryOps kind) { return out_.CreateBinOp(kind, operand(0), operand(1)); };
  const auto compare = [&](CmpInst::Predicate kind) {
    return widen(out_.CreateICmp(kind, operand(0), operand(1)), true);
  };
  const auto measure = [&](u32 width) {
    return out_.call(Entry::contract_length, {address(expression.operands[0]), operand(1), out_.getInt32(width)});
  };
  const auto digits = [&](u32 width) {
    return out_.call(Entry::contract_digits,
                     {address(expression.operands[0]), expression.operands.size() > 1 ? operand(1) : out_.getInt64(10),
                      out_.getInt32(width)});
  };
  const auto load = [&](u32 size) {
    return out_.call(Entry::contract_load, {address(expression.operands[0]), out_.getInt32(size)});
  };
  // clang-format off
  switch (expression.operation) {
    case Operation::kNumber: return out_.getInt64(expression.value);
    case Operation::kParameter:
      if (!arguments_of_definition_.empty()) return arguments_of_definition_[expression.value];
      return widen(call_.getArgOperand(expression.value), call_.paramHasAttr(expression.value, Attribute::ZExt));
    case Operation::kResult: return widen(&call_, call_.hasRetAttr(Attribute::ZExt));
    case Operation::kAdd: return binary(Instruction::Add);
    case Operation::kSubtract: return binary(Instruction::Sub);
    case Operation::kMultiply: return binary(Instruction::Mul);
    case Operation::kShiftRight: { Value* shifted = operand(0); return out_.CreateAShr(shifted, out_.CreateAnd(operand(1), 63)); }
    case Operation::kAnd: return binary(Instruction::And);
    case Operation::kBoth: case Operation::kEither: return evaluate_logic(expression);
    case Operation::kEqual: return compare(CmpInst::ICMP_EQ);
    case Operation::kNotEqual: return compare(CmpInst::ICMP_NE);
    case Operation::kLess: return compare(CmpInst::ICMP_SLT);
    case Operation::kLessOrEqual: return compare(CmpInst::ICMP_SLE);
    case Operation::kGreater: return compare(CmpInst::ICMP_SGT);
    case Operation::kGreaterOrEqual: return compare(CmpInst::ICMP_SGE);
    case Operation::kMin: return out_.CreateBinaryIntrinsic(Intrinsic::umin, operand(0), operand(1));
    case Operation::kLength: return measure(kNarrow);
    case Operation::kWideLength: return measure(kWide);
    case Operation::kPointers: return measure(sizeof(void*));
    case Operation::kDigits: return digits(kNarrow);
    case Operation::kWideDigits: return digits(kWide);
    case Operation::kShort: return load(2);
    case Operation::kInt: return load(4);
    case Operation::kLong: return load(8);
    case Operation::kOld: return old_values_.lookup(&expression);
    case Operation::kErrno: return out_.call(Entry::contract_errno);
    case Operation::kCaughtException: break;
  }
  // clang-format on
  // From here, since the program's C++ library may be a static one that the runtime cannot reach.
  CallInst* globals = out_.CreateCall(out_.module().getOrInsertFunction("__cxa_get_globals", out_.getPtrTy()));
  globals->setDoesNotThrow();
  return out_.call(Entry::contract_exception, {globals});
}

// The right side touches memory only if the left has not decided.
Value* ContractCall::evaluate_logic(const Expression& expression) {
  const bool needs_both = expression.operation == Operation::kBoth;
  Value* left = out_.CreateIsNotNull(evaluate(expression.operands[0]));
  Value* undecided = needs_both ? left : out_.CreateNot(left);
  if (is_zero(undecided)) return widen(left, true);
  const SaveAndRestore guarded(enabled_, out_.CreateAnd(enabled_, undecided));
  Value* right = out_.CreateIsNotNull(evaluate(expression.operands[1]));
  if (needs_both && is_zero(right)) return widen(right, true);
  return widen(needs_both ? out_.CreateAnd(left, right) : out_.CreateOr(left, right), true);
}

Value* ContractCall::operand_or_no_limit(const std::vector<Expression>& operands, usize index) {
  return index < operands.size() ? evaluate(operands[index]) : out_.getInt64(kNoLimit);
}

// Null while the effect is off.
Value* ContractCall::address(const Expression& expression) {
  return out_.CreateSelect(enabled_, evaluate(expression), out_.getInt64(0));
}

Value* ContractCall::widen(Value* value, bool is_unsigned) {
  if (value->getType()->isPointerTy()) return out_.as_integer(value);
  return is_integer(value->getType()) ? out_.CreateIntCast(value, out_.getInt64Ty(), !is_unsigned) : out_.getInt64(0);
}

Value* ContractCall::function_name() {
  const StringRef symbol = symbol_of(*call_.getCalledFunction());
  return shared_string("__omnisan_name_" + symbol, readable_name(symbol));
}

Value* ContractCall::shared_string(const Twine& label, StringRef text) {
  GlobalVariable* known = out_.module().getNamedGlobal(label.str());
  return known != nullptr ? known : out_.CreateGlobalString(text, label);
}

}  // namespace omnisan
