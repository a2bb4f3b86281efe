#include "plugin/access_checks.h"

namespace omnisan {
namespace {

using Guard = PlannedAccess::Guard;

// Anything wider always calls the runtime.
constexpr u64 kWidestInline = 64;

class AccessEmitter {
 public:
  AccessEmitter(PlannedAccess& access, const Settings& settings, Value* current_word)
      : current_word(current_word),
        access_(access),
        inline_(settings.inlines && access.size <= kWidestInline),
        out_(access.instruction),
        address_(SplitAddress::of(access.pointer(), access.instruction->getDataLayout())) {}

  void emit() {
    if (access_.private_local.shadow != nullptr) return access_.writes() ? store_private() : load_private();
    access_.writes() ? store() : load();
  }

  Value* current_word;

 private:
  // The usual path has one test and one branch, and leaves the value's shadow a constant zero.
  void load() {
    Value* alarm = guard_alarm();
    if (access_.uses_shadow && inline_) alarm = either(alarm, shadow_alarm());
    if (!inline_ && (access_.uses_shadow || access_.guard != Guard::kNone)) alarm = out_.getInt64(1);
    if (alarm == nullptr) return;
    Instruction* rest = out_.enter_rare_block(out_.CreateIsNotNull(alarm));
    Value* origin = call_runtime();
    if (access_.uses_shadow) finish_load(rest, address_.shadow(out_), origin);
  }

  void load_private() {
    const Local& local = access_.private_local;
    const bool is_volatile = access_.instruction->isVolatile();
    Value* bits = out_.CreateLoad(out_.getIntNTy(8 * access_.size), local.shadow, is_volatile);
    Instruction* rest = out_.enter_rare_block(out_.CreateIsNotNull(bits));
    Value* stored = out_.CreateLoad(out_.getInt32Ty(), local.origin, is_volatile);
    Value* own = out_.call(Entry::variable_origin, {local.descriptor});
    finish_load(rest, local.shadow, out_.CreateSelect(out_.CreateIsNull(stored), own, stored));
  }

  // In the rare block, where `shadow` is up to date.
  void finish_load(Instruction* rest, Value* shadow, Value* origin) {
    if (const std::optional<CertainUse>& use = access_.certain_use) {
      Type* type = use->judged != nullptr ? access_.instruction->getType() : out_.getIntNTy(8 * access_.size);
      Value* value = Constant::getNullValue(type);
      if (use->comparison != nullptr)
        value = out_.CreateAlignedLoad(type, out_.CreateIntToPtr(whole_address(), out_.getPtrTy()), Align(1));
      Instruction* next =
          out_.enter_rare_block(use->is_undefined(out_, value, out_.CreateAlignedLoad(type, shadow, Align(1))));
      CallInst* report = out_.call(Entry::used_uninitialized, {origin});
      if (use->location) report->setDebugLoc(use->location);
      out_.move_to(next);
    }
    if (access_.source) {
      Type* type = access_.source.shadow_type();
      Value* bits = out_.CreateAlignedLoad(type, shadow, Align(1));
      access_.source.supply({out_.merge(rest, Constant::getNullValue(type), bits),
                             out_.merge(rest, UndefValue::get(out_.getInt32Ty()), origin)});
    }
  }

  void store() {
    const std::optional<Shadow> shadow = access_.sink ? std::optional(access_.sink.read()) : std::nullopt;
    if (access_.guard != Guard::kNone) {
      Instruction* rest = out_.enter_rare_block(inline_ ? out_.CreateIsNotNull(guard_alarm()) : out_.getTrue());
      call_runtime();
      out_.move_to(rest);
    }
    if (!access_.uses_shadow) return;
    // The value first: a wild store then faults at its own address, before it has changed a plane.
    out_.move_to(access_.instruction->getNextNode());
    if (!shadow) {
      out_.call(Entry::mark_initialized, {whole_address(), out_.getInt64(access_.size)});
      return;
    }
    out_.CreateAlignedStore(shadow->bits, address_.shadow(out_), Align(1));
    if (enter_if_poisoned(*shadow)) {
      out_.call(Entry::stored_uninitialized, {whole_address(), out_.getInt64(access_.size), shadow->origin});
    }
  }

  void store_private() {
    const Local& local = access_.private_local;
    const Shadow shadow = access_.sink.read();
    const bool is_volatile = access_.instruction->isVolatile();
    out_.CreateAlignedStore(shadow.bits, local.shadow, Align(1), is_volatile);
    if (enter_if_poisoned(shadow))
      out_.CreateStore(out_.call(Entry::chain_origin, {shadow.origin}), local.origin, is_volatile);
  }

  // False if it surely is not.
  bool enter_if_poisoned(Shadow shadow) {
    Value* poisoned = out_.any_bit_set(shadow.bits);
    if (poisoned == out_.getFalse()) return false;
    out_.enter_rare_block(poisoned);
    return true;
  }

  // Computed anew where it is needed, so that the usual path can leave the sum to its addressing modes.
  Value* whole_address() { return out_.CreateAdd(out_.as_integer(address_.base), out_.getInt64(address_.offset)); }

  Value* either(Value* first, Value* second) { return first == nullptr ? second : out_.CreateOr(first, second); }

  // An alarm is a 64-bit value that is zero if all is well.
  Value* shadow_alarm() {
    Value* alarm = nullptr;
    for (u64 at = 0; at < access_.size; at += 8) {
      Type* part = out_.getIntNTy(8 * std::min<u64>(8, access_.size - at));
      Value* bits = out_.CreateAlignedLoad(part, out_.offset(address_.shadow(out_), static_cast<i64>(at)), Align(1));
      alarm = either(alarm, out_.as_integer(bits));
    }
    return alarm;
  }

  // Null if there is no guard.
  Value* guard_alarm() {
    if (access_.guard == Guard::kNone || !inline_) return nullptr;
    if (access_.guard == Guard::kBounds) {
      Value* offset = out_.CreateSub(out_.as_integer(access_.pointer()), out_.as_integer(access_.object));
      return out_.as_integer(out_.CreateICmpUGT(offset, out_.getInt64(access_.object_size - access_.size)));
    }
    Value* alarm = nullptr;
    const auto size = static_cast<i64>(access_.size);
    if (access_.offset_in_word) {
      for (i64 word = -*access_.offset_in_word; word < size; word += 8) {
        const i64 first = std::max<i64>(word, 0);
        const ByteMask bytes = byte_mask(first - word, std::min(word + 8, size) - first);
        alarm = either(alarm, word_alarm(address_.hot_word(out_, word, true), bytes));
      }
      return alarm;
    }
    // Which bytes of a word are meant is not known, so all must pass. The runtime looks closer.
    for (i64 at = 0; at < size; at += 8) alarm = either(alarm, word_alarm(address_.hot_word(out_, at, false), 0xff));
    if (getLoadStoreAlignment(access_.instruction).value() < access_.size) {
      alarm = either(alarm, word_alarm(address_.hot_word(out_, size - 1, false), 0xff));
    }
    return alarm;
  }

  Value* word_alarm(Value* hot_word, ByteMask bytes) {
    Value* hot = out_.load_word(hot_word);
    if (access_.guard == Guard::kAddressable)
      return out_.CreateAnd(out_.CreateAnd(out_.CreateLShr(hot, 8), out_.CreateNot(hot)), bytes);
    if (current_word == nullptr) current_word = out_.load_word(out_.thread_field(offsetof(ThreadBlock, current_word)));
    return out_.CreateAnd(out_.CreateXor(hot, current_word), HotWord::must_match(bytes, access_.writes()));
  }

  CallInst* call_runtime() {
    Value* flags = out_.getInt32(access_.flags);
    if (access_.sets_vtable) {
      // Each destructor in a hierarchy sets the pointer. Setting it to what it is races with nothing.
      Value* next =
          out_.CreateBitOrPointerCast(cast<StoreInst>(access_.instruction)->getValueOperand(), out_.getInt64Ty());
      flags = out_.CreateSelect(out_.CreateICmpEQ(out_.load_word(access_.pointer()), next),
                                out_.getInt32(access_.flags & ~kChecksRace), flags);
    } else if ((access_.flags & kAllChecks) == kAllChecks && isPowerOf2_64(access_.size) && access_.size <= 16) {
      const auto first = static_cast<unsigned>(access_.writes() ? Entry::store1 : Entry::load1);
      return out_.call(static_cast<Entry>(first + Log2_64(access_.size)), {whole_address()});
    }
    return out_.call(Entry::access, {whole_address(), out_.getInt64(access_.size), flags});
  }

  PlannedAccess& access_;
  bool inline_;
  Emitter out_;
  SplitAddress address_;
};

}  // namespace

void emit_access_checks(MutableArrayRef<PlannedAccess> accesses, const Settings& settings) {
  std::vector<Value*> current_words;
  for (PlannedAccess& access : accesses) {
    AccessEmitter emitter(access, settings,
                          access.shares_current_word_with ? current_words[*access.shares_current_word_with] : nullptr);
    emitter.emit();
    current_words.push_back(emitter.current_word);
  }
}

}  // namespace omnisan
