// What the plugin records about a function's local variables. All fields are 64 bits wide, so that the plugin can
// emit these as plain lists.
#pragma once

#include "abi/types.h"

namespace omnisan {

struct LocalVariable {
  u64 offset;  // in its frame
  u64 size;
  const char* name;
  const char* function;
  const char* file;
  u64 line;
  u64 origin;  // zero until the runtime has registered the variable
  // Compiled code starts a small variable's scope by itself, as born to the thread, if `origin_twice` is not zero
  // and the thread's current word has no bit of `watched_owners`. The runtime sets both.
  u64 origin_twice;
  u64 watched_owners;
  u64 bytes_made;  // the runtime's count
};

// The variables of one function whose addresses are taken. They live in a frame that the runtime hands out, each
// at a multiple of kVariableAlignment, with unaddressable gaps around them. A frame is aligned to its size.
struct FrameLayout {
  u64 variable_count;
  LocalVariable* variables;
};

inline constexpr usize kVariableAlignment = 16;
inline constexpr usize kFrameLeftGap = 32;

// Stands right behind a variable that foreign code may be given, from the start of its scope to the end.
inline constexpr u64 kVariableGuard = 0xfbc1f7f9c0fdf5f8;

// The least number of unaddressable bytes behind a variable.
constexpr usize gap_after_variable(usize size) {
  return size < 64 ? 16 + size / 2 : size < 8192 ? size / 2 + 32 : 4096;
}

}  // namespace omnisan
