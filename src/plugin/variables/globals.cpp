#include "plugin/variables/globals.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "plugin/variables/initializers.h"

namespace omnisan {
namespace {

constexpr u64 kLeftGap = 32;
constexpr int kBeforeProgramsOwn = 1;  // a priority of constructors; for destructors it means after them

bool is_string_literal(const GlobalVariable& global) {
  return global.hasPrivateLinkage() && global.getName().starts_with(".str");
}

u64 size_of(const GlobalVariable& global) {
  return global.getParent()->getDataLayout().getTypeAllocSize(global.getValueType());
}

// An inline variable, a template's static member or an inline function's static. The linker keeps one object file's
// group of sections, and so its gaps and its description too.
bool is_inline(const GlobalVariable& global) {
  return global.hasComdat() && (global.hasLinkOnceODRLinkage() || global.hasWeakODRLinkage());
}

// A library that dlopen loads must fit such variables into a small reserve.
bool is_in_scarce_storage(const GlobalVariable& global) {
  return global.getThreadLocalMode() == GlobalValue::InitialExecTLSModel &&
         global.getParent()->getPIELevel() == PIELevel::Default;
}

bool can_have_gaps(const GlobalVariable& global) {
  if (!is_inline(global) && (!global.hasExactDefinition() || global.isWeakForLinker() || global.hasComdat()))
    return false;
  // The layout of a named section is promised.
  if (global.hasSection() || global.hasImplicitSection() || global.hasMetadata(LLVMContext::MD_associated))
    return false;
  if (is_in_scarce_storage(global) || global.getAddressSpace() != 0 || size_of(global) == 0) return false;
  if (global.hasSanitizerMetadata() && global.getSanitizerMetadata().NoAddress) return false;
  // The rest are the compiler's own tables.
  if (global.hasPrivateLinkage() && !is_string_literal(global)) return false;
  return none_of(ArrayRef<StringRef>{"llvm.", "__llvm", "__prof", "__sancov", "_ZT", "_ZGV"},
                 [&](StringRef prefix) { return global.getName().starts_with(prefix); });
}

struct Declaration {
  std::string name;
  SmallString<128> file;
  unsigned line = 0;
};

Declaration declaration_of(const GlobalVariable& global) {
  Declaration declaration{is_string_literal(global) ? "<string literal>" : demangle(global.getName())};
  SmallVector<DIGlobalVariableExpression*, 1> records;
  global.getDebugInfo(records);
  if (records.empty()) return declaration;
  const DIGlobalVariable& variable = *records.front()->getVariable();
  if (!global.getName().starts_with("_Z") && !variable.getName().empty()) declaration.name = variable.getName();
  if (!sys::path::is_absolute(variable.getFilename())) declaration.file = variable.getDirectory();
  sys::path::append(declaration.file, variable.getFilename());
  declaration.line = variable.getLine();
  return declaration;
}

// The variable's contents at `offset` in an object without a symbol.
GlobalVariable* make_storage(GlobalVariable& global, Align alignment, u64 offset, u64 storage_size) {
  const auto gap = [&](u64 size) {
    return Constant::getNullValue(ArrayType::get(Type::getInt8Ty(global.getContext()), size));
  };
  Constant* contents = ConstantStruct::getAnon(
      {gap(offset), global.getInitializer(), gap(storage_size - offset - size_of(global))}, /*Packed=*/true);
  auto* storage =
      new GlobalVariable(*global.getParent(), contents->getType(), global.isConstant(), GlobalValue::PrivateLinkage,
                         contents, "omnisan.storage", &global, global.getThreadLocalMode());
  storage->setComdat(global.getComdat());
  storage->setAlignment(alignment);
  if (global.getCodeModel()) storage->setCodeModel(*global.getCodeModel());
  storage->copyMetadata(&global, offset);  // moves the location in the debug information too
  return storage;
}

GlobalAlias* replace_by_alias(GlobalVariable& global, GlobalVariable& storage, u64 offset) {
  LLVMContext& context = global.getContext();
  Constant* place = ConstantExpr::getInBoundsGetElementPtr(Type::getInt8Ty(context), &storage,
                                                           ConstantInt::get(Type::getInt64Ty(context), offset));
  // A weak alias is never replaced by its storage, which the linker may drop.
  const auto linkage = is_inline(global) ? GlobalValue::WeakAnyLinkage : global.getLinkage();
  auto* alias = GlobalAlias::create(global.getValueType(), 0, linkage, "", place, global.getParent());
  alias->setThreadLocalMode(global.getThreadLocalMode());
  alias->setVisibility(global.getVisibility());
  alias->setDSOLocal(global.isDSOLocal());
  alias->takeName(&global);
  global.replaceAllUsesWith(alias);
  global.eraseFromParent();
  return alias;
}

// No constant can hold the address of thread-local storage.
Function* make_function_that_finds(GlobalVariable& storage) {
  Function* function = Function::createWithDefaultAttr(
      FunctionType::get(storage.getType(), false), GlobalValue::PrivateLinkage, 0, "omnisan.find", storage.getParent());
  function->setComdat(storage.getComdat());
  IRBuilder<> out(BasicBlock::Create(storage.getContext(), "", function));
  out.CreateRet(out.CreateThreadLocalAddress(&storage));
  return function;
}

// Returns the description.
GlobalVariable* guard(GlobalVariable& global, VariableInfo& info, Initializers& initializers) {
  LLVMContext& context = global.getContext();
  const Declaration declaration = declaration_of(global);
  const Align alignment = std::max(global.getParent()->getDataLayout().getPreferredAlign(&global), Align(8));
  const u64 size = size_of(global);
  const u64 offset = alignTo(kLeftGap, alignment);
  const u64 storage_size = alignTo(offset + size + gap_after_variable(size), 8);
  GlobalVariable* storage = make_storage(global, alignment, offset, storage_size);
  const bool is_thread_local = global.isThreadLocal();
  const u64 flags = (is_constructed(global) ? kIsConstructed : u64{0}) | (is_thread_local ? kIsThreadLocal : u64{0});
  Constant* initialized_by = initializers.name_for(global);
  GlobalAlias* alias = replace_by_alias(global, *storage, offset);
  const bool is_sole_definition = alias->hasExternalLinkage() && !is_thread_local;

  const auto number = [&](u64 value) { return ConstantInt::get(Type::getInt64Ty(context), value); };
  const auto or_zero = [&](Constant* address) { return address != nullptr ? address : number(0); };
  static_assert(sizeof(GuardedGlobal) == 10 * 8);
  GlobalVariable* description = info.emit(ConstantStruct::getAnon(
      {is_thread_local ? cast<Constant>(make_function_that_finds(*storage)) : storage, number(storage_size),
       number(offset), number(size), info.text(declaration.name), info.text(declaration.file), number(declaration.line),
       number(flags), or_zero(is_sole_definition ? alias : nullptr), or_zero(initialized_by)}));
  description->setComdat(storage->getComdat());
  description->setSection(kGlobalsSection);
  description->setAlignment(Align(alignof(GuardedGlobal)));
  description->setMetadata(LLVMContext::MD_associated, MDNode::get(context, ValueAsMetadata::get(storage)));
  return description;
}

// Weak, since the linker may have dropped the whole section.
Constant* section_end(Module& module, StringRef prefix) {
  auto* end = cast<GlobalVariable>(module.getOrInsertGlobal((prefix + kGlobalsSection).str(),
                                                            ArrayType::get(Type::getInt8Ty(module.getContext()), 0)));
  end->setLinkage(GlobalValue::ExternalWeakLinkage);
  end->setVisibility(GlobalValue::HiddenVisibility);
  return end;
}

Function* make_function_that_calls(Module& module, Entry entry, StringRef name) {
  Function* function = createSanitizerCtor(module, name);
  Emitter out(function->getEntryBlock().getTerminator());
  out.call(entry, {section_end(module, "__start_"), section_end(module, "__stop_")});
  return function;
}

}  // namespace

std::vector<GlobalVariable*> choose_globals(Module& module) {
  // An alias may have another size than its variable, and cannot always refer to a second alias.
  SmallPtrSet<const GlobalObject*, 8> aliased;
  for (const GlobalAlias& alias : module.aliases()) aliased.insert(alias.getAliaseeObject());
  std::vector<GlobalVariable*> chosen;
  for (GlobalVariable& global : module.globals()) {
    if (can_have_gaps(global) && !aliased.contains(&global)) chosen.push_back(&global);
  }
  return chosen;
}

void guard_globals(Module& module, ArrayRef<GlobalVariable*> globals, VariableInfo& info) {
  if (globals.empty()) return;
  std::vector<GlobalValue*> descriptions;
  Initializers initializers(module, info);
  for (GlobalVariable* global : globals) descriptions.push_back(guard(*global, info, initializers));
  appendToCompilerUsed(module, descriptions);
  appendToGlobalCtors(module, make_function_that_calls(module, Entry::add_globals, "omnisan.add_globals"),
                      kBeforeProgramsOwn);
  appendToGlobalDtors(module, make_function_that_calls(module, Entry::remove_globals, "omnisan.remove_globals"),
                      kBeforeProgramsOwn);
}

}  // namespace omnisan
