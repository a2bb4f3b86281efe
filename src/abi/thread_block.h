// The thread-local data that compiled code reads and writes itself.
#pragma once

#include "abi/hot_word.h"

namespace omnisan {

// One running instrumented function on the shadow stack. Compiled code writes the first two fields.
struct Activation {
  // An address just before the call that the function makes now. Writing it clears the runtime's marks in the top
  // bits, which is how the runtime finds the frames that have changed since it last looked.
  uptr site;
  // Where the function's return address is stored, plus kCallbackTag if it entered through __omnisan_enter_callback.
  uptr machine_frame;
  u32 stack_id;
  u32 depth;
  uptr variables;  // the function's frame of local variables, if it has one
};
static_assert(sizeof(Activation) == 32);

// These bits of the site of a call in tail position count the calls in that position that have led to it in a row.
// Once the count is full, the next such call is a jump.
inline constexpr unsigned kTailCountShift = 56;
inline constexpr uptr kTailCountBits = uptr{0xf} << kTailCountShift;

// Set in ThreadBlock::top when the next instrumented function that starts has to tell the runtime: the thread is
// unknown, or inside a library that synchronises threads by itself.
inline constexpr uptr kCallbackTag = 1;

// A function whose machine frame is not this near below that of the innermost activation may be the first on another
// stack, and asks the runtime. No stack with less room than this can be in use, since the runtime itself needs more.
inline constexpr uptr kNearFrames = 4 * kKiB;

constexpr bool is_near_below(uptr machine_frame, uptr callers_frame) {
  return machine_frame < callers_frame && callers_frame - machine_frame <= kNearFrames;
}

struct ThreadBlock {
  u64 current_word = HotWord::kNeverMatches;
  uptr top = kCallbackTag;  // the innermost Activation
  // The machine frame of the callee for which the argument shadow was stored. Any other function was called by
  // foreign code, and finds stale shadow there.
  uptr shadowed_call = 0;
  void* thread = nullptr;  // the runtime's own
};

// The size of each of the thread-local arrays in which LLVM's MemorySanitizer pass hands over shadow.
inline constexpr usize kArgumentShadowSize = 800;

}  // namespace omnisan

extern "C" __attribute__((visibility("default"))) constinit thread_local omnisan::ThreadBlock __omnisan_thread;
