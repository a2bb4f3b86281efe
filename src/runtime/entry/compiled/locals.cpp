// The frames and scopes of compiled code's local variables.
#include "lifetime/locals.h"

#include "address/guards/variable_guards.h"
#include "entry/compiled/entry_points.h"

namespace omnisan {
namespace {

// Null until the thread has entered a frame.
constinit thread_local FramePool* own_pool = nullptr;

OMNISAN_NOINLINE uptr enter_frame_slowly(FrameLayout* layout, u64 size_log) {
  const InRuntime inside;
  const uptr frame = take_new_frame(inside.thread, OMNISAN_COMPILED_CALLER(), size_log);
  own_pool = &frame_pools[inside.thread];
  open_frame(inside.thread, frame, *layout);
  return frame;
}

OMNISAN_NOINLINE void leave_frame_slowly(uptr frame) {
  const InRuntime inside;
  if (!inside.nested) verify_guards_of_blocks(inside.thread, OMNISAN_COMPILED_CALLER(), frame, 0);
  leave_frame(inside.thread, frame);
}

OMNISAN_RARE OMNISAN_NOINLINE void report_guard(uptr address, usize size) {
  const Caller caller = OMNISAN_COMPILED_CALLER();
  in_runtime([&](Thread& thread) { report_damaged_guard(thread, caller, {address, address + size}); });
}

}  // namespace

// The pool is the thread's own and takes no lock, so only its signal handlers have to be kept away.
uptr __omnisan_enter_frame(FrameLayout* layout, u64 size_log) {
  Thread* thread = known_thread();
  FramePool* pool = own_pool;
  if (pool == nullptr || is_busy(*thread)) OMNISAN_JUMP(enter_frame_slowly(layout, size_log));
  mark_busy(*thread);
  const uptr frame = pool->try_take(size_log);
  if (frame == 0) [[unlikely]] {
    thread->busy.store(false, std::memory_order_relaxed);
    OMNISAN_JUMP(enter_frame_slowly(layout, size_log));
  }
  open_frame(*thread, frame, *layout);
  leave(*thread);
  return frame;
}

void __omnisan_leave_frame(uptr frame) {
  Thread* thread = known_thread();
  FramePool* pool = own_pool;
  FrameHeader& header = frame_header(frame);
  if (header.next != 0 || pool == nullptr || is_busy(*thread)) OMNISAN_JUMP(leave_frame_slowly(frame));
  mark_busy(*thread);
  header.state = FrameHeader::State::kLeft;
  if (!pool->try_give_back(frame, FrameSizes::log_at(frame))) [[unlikely]] {
    thread->busy.store(false, std::memory_order_relaxed);
    OMNISAN_JUMP(leave_frame_slowly(frame));
  }
  leave(*thread);
}

OMNISAN_RARE OMNISAN_NOINLINE u32 __omnisan_variable_origin(LocalVariable* variable) {
  const InRuntime inside;
  return inside.nested ? 0 : origin_of_variable(*variable).id;
}

OMNISAN_RARE void __omnisan_start_scope(uptr address, LocalVariable* variable, u32 access_flags) {
  u32 origin = __atomic_load_n(&variable->origin, __ATOMIC_ACQUIRE);
  if (origin == 0) [[unlikely]]
    origin = __omnisan_variable_origin(variable);
  start_scope(address, variable->size, *variable, {origin}, access_flags);
}

OMNISAN_RARE void __omnisan_end_scope(uptr address, usize size) { make_unaddressable(address, size); }

OMNISAN_RARE void __omnisan_verify_guard(uptr address, usize size) {
  if (!has_intact_guard({address, address + size})) OMNISAN_JUMP(report_guard(address, size));
}

uptr __omnisan_add_block(uptr frame, usize size, usize alignment, LocalVariable* variable, u32 access_flags) {
  const InRuntime inside;
  const uptr address =
      add_block(inside.thread, OMNISAN_COMPILED_CALLER(), frame, size, alignment, *variable, access_flags);
  write_guard_behind({address, address + size});
  return address;
}

uptr __omnisan_newest_block(uptr frame) { return frame_header(frame).next; }

void __omnisan_drop_blocks_after(uptr frame, uptr block) {
  const InRuntime inside;
  if (!inside.nested) verify_guards_of_blocks(inside.thread, OMNISAN_COMPILED_CALLER(), frame, block);
  drop_blocks_after(inside.thread, frame, block);
}

}  // namespace omnisan
