// Calls between instrumented and foreign code.
#include "entry/compiled/foreign_calls.h"

#include "address/address.h"
#include "entry/compiled/entry_points.h"
#include "foreign/means.h"
#include "heap/heap.h"
#include "lifetime/unannounced_fibers.h"
#include "sync/libraries.h"
#include "uninit/healing.h"

extern "C" {
constinit thread_local omnisan::u64 __msan_param_tls[omnisan::kArgumentShadowSize / 8];
constinit thread_local omnisan::u32 __msan_param_origin_tls[omnisan::kArgumentShadowSize / 4];
constinit thread_local omnisan::u64 __msan_retval_tls[omnisan::kArgumentShadowSize / 8];
constinit thread_local omnisan::u32 __msan_retval_origin_tls;
}

namespace omnisan {

namespace {

const ForeignCode* judge_named_callee(NamedCallee& callee, uptr target) {
  uptr verdict = __atomic_load_n(&callee.verdict, __ATOMIC_ACQUIRE);
  if (verdict == 0) {
    const ForeignCode* code = judge_function(callee.distance != 0 ? address_of(&callee) + callee.distance : target);
    verdict = code != nullptr ? address_of(code) : NamedCallee::kQuiet;
    __atomic_store_n(&callee.verdict, verdict, __ATOMIC_RELEASE);
  }
  return verdict != NamedCallee::kQuiet ? pointer_to<const ForeignCode>(verdict) : nullptr;
}

OMNISAN_RARE OMNISAN_NOINLINE void pass_unaddressable_object(uptr object, NamedCallee* callee) {
  if (callee != nullptr && __atomic_load_n(&callee->verdict, __ATOMIC_RELAXED) == NamedCallee::kQuiet) return;
  const Access access{OMNISAN_COMPILED_CALLER(), {object, object + 1}, kChecksAddress};
  in_runtime([&](Thread& thread) {
    // A reference to the end of an array, or to a part that the program has poisoned, may never be used.
    const std::optional<Block> block = block_at(object);
    if (block && block->is_freed() && block->range().contains(object)) report_bad_access(thread, access, object);
  });
}

OMNISAN_RARE OMNISAN_NOINLINE void call_foreign_code_slowly(NamedCallee* callee, uptr target, uptr first, uptr second) {
  in_runtime([&](Thread& thread) {
    const ForeignCode* code = callee != nullptr ? judge_named_callee(*callee, target) : judge_target(thread, target);
    if (code != nullptr) enter_undescribed_code(thread, *code, std::array{first, second});
  });
}

OMNISAN_RARE OMNISAN_NOINLINE void return_from_foreign_code_slowly() { in_runtime(leave_current_library); }

// For a step that takes no lock, so that only the thread's signal handlers have to be kept away.
template <typename Step>
OMNISAN_INLINE bool try_quickly(Step step) {
  Thread* thread = known_thread();
  if (thread == nullptr || is_busy(*thread)) return false;
  mark_busy(*thread);
  const bool is_done = step(*thread);
  leave(*thread);
  return is_done;
}

}  // namespace

OMNISAN_RARE void __omnisan_call_foreign_code(NamedCallee* callee, uptr target, uptr first, uptr second) {
  const uptr verdict = callee != nullptr ? __atomic_load_n(&callee->verdict, __ATOMIC_ACQUIRE) : 0;
  const auto enter_code = [&](Thread& thread) OMNISAN_INLINE_LAMBDA {
    return try_enter_undescribed_code(thread, *pointer_to<const ForeignCode>(verdict), first, second);
  };
  if (verdict <= NamedCallee::kQuiet || !try_quickly(enter_code))
    OMNISAN_JUMP(call_foreign_code_slowly(callee, target, first, second));
}

OMNISAN_RARE void __omnisan_pass_reference(uptr object, NamedCallee* callee) {
  if (is_program_memory(object) && load_hot(round_down(object, 8)).bits == HotWord::kUnaddressable) [[unlikely]]
    OMNISAN_JUMP(pass_unaddressable_object(object, callee));
}

OMNISAN_RARE void __omnisan_return_from_foreign_code() {
  if (!try_quickly(try_leave_undescribed_code)) OMNISAN_JUMP(return_from_foreign_code_slowly());
}

// For a function that starts while the top of the shadow stack is tagged, or far from its caller. Returns the top,
// without its tag.
OMNISAN_RARE uptr __omnisan_enter_callback(const uptr* return_address) {
  in_runtime([&](Thread& thread) {
    const uptr frame = address_of(return_address);
    if (!is_near_below(frame, top_activation()->machine_frame)) notice_stack_switch(thread, frame);
    if ((__omnisan_thread.top & kCallbackTag) != 0) enter_callback(thread, *return_address);
  });
  return address_of(top_activation());
}

OMNISAN_RARE void __omnisan_leave_callback() { in_runtime(leave_callback); }

void __omnisan_enter_library(u64 name, uptr address) {
  in_runtime([&](Thread& thread) { enter_library(thread, {library_number(name), address}); });
}

void __omnisan_leave_library(u64 name, uptr address) {
  in_runtime([&](Thread& thread) { leave_library(thread, {library_number(name), address}); });
}

void __omnisan_landed(Activation* activation) {
  __omnisan_resume_function(activation);
  in_runtime(leave_current_library);
}

OMNISAN_RARE void __omnisan_handed_to_foreign_code(uptr address) {
  if (may_have_short_writes(address)) OMNISAN_JUMP(forgive_short_writes(address));
}

OMNISAN_RARE void __omnisan_forget_argument_shadow() { fill_pairs(__msan_param_tls, kArgumentShadowSize, 0); }

}  // namespace omnisan
