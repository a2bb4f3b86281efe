#include "plugin/access/checks.h"

#include "plugin/access/inline_tests.h"

namespace omnisan {
namespace {

using Guard = PlannedAccess::Guard;

CallInst* call_runtime(Emitter& out, const PlannedAccess& access, SplitAddress address) {
  Value* flags = out.getInt32(access.flags);
  if (access.sets_vtable) {
    // Each destructor in a hierarchy sets the pointer. Setting it to what it is races with nothing.
    Value* next = out.CreateBitOrPointerCast(cast<StoreInst>(access.instruction)->getValueOperand(), out.getInt64Ty());
    flags = out.CreateSelect(out.CreateICmpEQ(out.load_word(access.pointer()), next),
                             out.getInt32(access.flags & ~kChecksRace), flags);
  } else if ((access.flags & kAllChecks) == kAllChecks && isPowerOf2_64(access.size) && access.size <= 16) {
    const auto first = static_cast<unsigned>(access.writes() ? Entry::store1 : Entry::load1);
    return out.call(static_cast<Entry>(first + Log2_64(access.size)), {address.whole(out)});
  }
  return out.call(Entry::access, {address.whole(out), out.getInt64(access.size), flags});
}

// In a rare block, where `shadow` is up to date. Returns what the load's source tap gets, if it has one.
Shadow finish_load(Emitter& out, const PlannedAccess& load, SplitAddress address, Value* shadow, Value* origin) {
  if (const std::optional<CertainUse>& use = load.certain_use) {
    Type* type = use->judged != nullptr ? load.instruction->getType() : out.getIntNTy(8 * load.size);
    Value* value = Constant::getNullValue(type);
    if (use->comparison != nullptr)
      value = out.CreateAlignedLoad(type, out.CreateIntToPtr(address.whole(out), out.getPtrTy()), Align(1));
    Instruction* next =
        out.enter_rare_block(use->is_undefined(out, value, out.CreateAlignedLoad(type, shadow, Align(1))));
    CallInst* report = out.call(Entry::used_uninitialized, {origin});
    if (use->location) report->setDebugLoc(use->location);
    out.move_to(next);
  }
  return {load.source ? out.CreateAlignedLoad(load.source.shadow_type(), shadow, Align(1)) : nullptr, origin};
}

// At the end of the rare block. On the usual path the value's shadow is a constant zero.
void supply_shadow(Emitter& out, Instruction* rest, PlannedAccess& load, Shadow rare) {
  if (rare.bits == nullptr) return;
  load.source.supply({out.merge(rest, Constant::getNullValue(rare.bits->getType()), rare.bits),
                      out.merge(rest, UndefValue::get(out.getInt32Ty()), rare.origin)});
}

// The usual path has one test and one branch for the whole group.
void check_group(ArrayRef<PlannedAccess*> group, bool inlines, Value*& current_word) {
  const PlannedAccess& leader = *group.front();
  if (leader.guard == Guard::kNone && !leader.loads_shadow()) return;
  Emitter out(leader.instruction);
  Value* alarm = inlines && leader.size <= kWidestInline ? emit_alarm(out, group, current_word) : out.getInt64(1);
  Instruction* rest = out.enter_rare_block(out.CreateIsNotNull(alarm));
  SmallVector<Shadow, 4> shadows;
  for (const PlannedAccess* access : group) {
    out.SetCurrentDebugLocation(Emitter(access->instruction).getCurrentDebugLocation());
    const SplitAddress address = leader.address().plus(access->distance);
    Value* origin = call_runtime(out, *access, address);
    shadows.push_back(access->loads_shadow() ? finish_load(out, *access, address, address.shadow(out), origin)
                                             : Shadow{});
  }
  for (const auto& [access, shadow] : zip_equal(group, shadows)) supply_shadow(out, rest, *access, shadow);
}

// False if it surely is not.
bool enter_if_poisoned(Emitter& out, Shadow shadow) {
  Value* poisoned = out.any_bit_set(shadow.bits);
  if (poisoned == out.getFalse()) return false;
  out.enter_rare_block(poisoned);
  return true;
}

void store_shadow(const PlannedAccess& store, std::optional<Shadow> shadow) {
  Emitter out(store.instruction);
  // The value first: a wild store then faults at its own address, before it has changed a plane.
  out.move_to(store.instruction->getNextNode());
  if (!shadow) {
    out.call(Entry::mark_initialized, {store.address().whole(out), out.getInt64(store.size)});
    return;
  }
  out.CreateAlignedStore(shadow->bits, store.address().shadow(out), Align(1));
  if (enter_if_poisoned(out, *shadow))
    out.call(Entry::stored_uninitialized, {store.address().whole(out), out.getInt64(store.size), shadow->origin});
}

void load_private(PlannedAccess& load) {
  Emitter out(load.instruction);
  const Local& local = load.private_local;
  const bool is_volatile = load.instruction->isVolatile();
  Value* bits = out.CreateLoad(out.getIntNTy(8 * load.size), local.shadow, is_volatile);
  Instruction* rest = out.enter_rare_block(out.CreateIsNotNull(bits));
  Value* stored = out.CreateLoad(out.getInt32Ty(), local.origin, is_volatile);
  Value* own = out.call(Entry::variable_origin, {local.description});
  Value* origin = out.CreateSelect(out.CreateIsNull(stored), own, stored);
  supply_shadow(out, rest, load, finish_load(out, load, load.address(), local.shadow, origin));
}

void store_private(PlannedAccess& store) {
  const Shadow shadow = store.sink.read();
  Emitter out(store.instruction);
  const Local& local = store.private_local;
  const bool is_volatile = store.instruction->isVolatile();
  out.CreateAlignedStore(shadow.bits, local.shadow, Align(1), is_volatile);
  if (enter_if_poisoned(out, shadow))
    out.CreateStore(out.call(Entry::chain_origin, {shadow.origin}), local.origin, is_volatile);
}

}  // namespace

void emit_access_checks(MutableArrayRef<PlannedAccess> accesses, const Settings& settings) {
  std::vector<Value*> current_words;
  for (PlannedAccess& access : accesses) {
    current_words.push_back(access.shares_current_word_with ? current_words[*access.shares_current_word_with]
                                                            : nullptr);
    if (access.private_local.shadow != nullptr) {
      access.writes() ? store_private(access) : load_private(access);
      continue;
    }
    const std::optional<Shadow> stored = access.sink ? std::optional(access.sink.read()) : std::nullopt;
    SmallVector<PlannedAccess*, 4> group{&access};
    for (const usize follower : access.followers) group.push_back(&accesses[follower]);
    if (!access.is_follower) check_group(group, settings.inlines, current_words.back());
    if (access.writes() && access.uses_shadow) store_shadow(access, stored);
  }
}

}  // namespace omnisan
