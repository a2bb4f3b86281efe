#include "plugin/scopes.h"

namespace omnisan {
namespace {

constexpr u64 kLargestInline = 32;

// Writes the 64-bit `value` over `size` bytes, rounded up to a multiple of 8.
void fill(Emitter& out, Value* to, u64 size, Value* value) {
  for (u64 at = 0; at < size; at += 16) {
    out.CreateAlignedStore(size - at > 8 ? out.CreateVectorSplat(2, value) : value,
                           out.offset(to, static_cast<i64>(at)), Align(8));
  }
}

}  // namespace

void emit_scope_start(const ScopedVariable& variable, Instruction* before, bool may_branch) {
  Emitter out(before);
  const auto call_runtime = [&] {
    out.call(Entry::start_scope, {variable.address, variable.descriptor, out.getInt32(variable.checks)});
  };
  if (!may_branch || variable.size > kLargestInline || variable.checks != kAllChecks) return call_runtime();

  // The runtime's call comes last, and writes everything again if it is needed.
  Value* origins = out.load_word(out.offset(variable.descriptor, offsetof(LocalVariable, origin_twice)));
  Value* current = out.load_word(out.thread_field(offsetof(ThreadBlock, current_word)));
  Value* born = out.CreateOr(current, HotWord::kBornBit);
  const SplitAddress split = SplitAddress::of(variable.address, before->getDataLayout());
  for (u64 word = 0; word < variable.size; word += 8) {
    const u64 states = HotWord::fresh(byte_mask(0, std::min<u64>(variable.size - word, 8)));
    out.CreateStore(out.CreateOr(born, states), split.hot_word(out, static_cast<i64>(word), true));
  }
  fill(out, variable.address, variable.size, out.getInt64(kDefaultFillPattern));
  fill(out, split.shadow(out), variable.size, out.getInt64(~u64{0}));
  fill(out, out.offset(split.shadow(out), static_cast<i64>(kOriginDistance - kShadowSkew)), variable.size, origins);

  Value* watched =
      out.CreateAnd(current, out.load_word(out.offset(variable.descriptor, offsetof(LocalVariable, watched_owners))));
  out.enter_rare_block(out.CreateOr(out.CreateIsNull(origins), out.CreateIsNotNull(watched)));
  call_runtime();
}

void emit_scope_end(const ScopedVariable& variable, Instruction* before) {
  Emitter out(before);
  if (variable.size > kLargestInline) {
    out.call(Entry::end_scope, {variable.address, out.getInt64(variable.size)});
    return;
  }
  const SplitAddress split = SplitAddress::of(variable.address, before->getDataLayout());
  for (u64 word = 0; word < variable.size; word += 8) {
    out.CreateStore(out.getInt64(HotWord::kUnaddressable), split.hot_word(out, static_cast<i64>(word), true));
  }
}

}  // namespace omnisan
