// libFuzzer finds the strings that a program looks for only if the sanitizer shows it the program's comparisons.
#pragma once

#include "access/contracts.h"

#define OMNISAN_FUZZER_HOOK extern "C" __attribute__((weak, visibility("default"))) void
OMNISAN_FUZZER_HOOK __sanitizer_weak_hook_memcmp(void* pc, const void* left, const void* right, size_t size,
                                                 int result);
OMNISAN_FUZZER_HOOK __sanitizer_weak_hook_strncmp(void* pc, const char* left, const char* right, size_t limit,
                                                  int result);
OMNISAN_FUZZER_HOOK __sanitizer_weak_hook_strcmp(void* pc, const char* left, const char* right, int result);

namespace omnisan {

OMNISAN_INLINE bool has_fuzzer_hooks() {
  return __sanitizer_weak_hook_memcmp != nullptr || __sanitizer_weak_hook_strncmp != nullptr ||
         __sanitizer_weak_hook_strcmp != nullptr;
}

// Call it outside the runtime.
inline void show_comparison(uptr pc, uptr left, uptr right, usize limit, Comparison kind) {
  if (kind == Comparison::kWideStrings || limit == 0) return;
  const usize last = compared_size(left, right, limit, kind) - 1;
  const int result = *pointer_to(left + last) - *pointer_to(right + last);
  const char* const sides[] = {pointer_to<char>(left), pointer_to<char>(right)};
  if (kind == Comparison::kBytes) {
    if (__sanitizer_weak_hook_memcmp != nullptr)
      __sanitizer_weak_hook_memcmp(pointer_to(pc), sides[0], sides[1], limit, result);
  } else if (limit != kNoLimit) {
    if (__sanitizer_weak_hook_strncmp != nullptr)
      __sanitizer_weak_hook_strncmp(pointer_to(pc), sides[0], sides[1], limit, result);
  } else if (__sanitizer_weak_hook_strcmp != nullptr) {
    __sanitizer_weak_hook_strcmp(pointer_to(pc), sides[0], sides[1], result);
  }
}

}  // namespace omnisan
