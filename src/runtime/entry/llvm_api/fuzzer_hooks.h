// libFuzzer finds the strings that a program looks for only if the sanitizer shows it the program's comparisons.
#pragma once

#include "access/contracts.h"

#define OMNISAN_FUZZER_HOOK extern "C" __attribute__((weak, visibility("default"))) void
OMNISAN_FUZZER_HOOK __sanitizer_weak_hook_memcmp(void* pc, const void* left, const void* right, size_t size,
                                                 int result);
OMNISAN_FUZZER_HOOK __sanitizer_weak_hook_strncmp(void* pc, const char* left, const char* right, size_t limit,
                                                  int result);
OMNISAN_FUZZER_HOOK __sanitizer_weak_hook_strcmp(void* pc, const char* left, const char* right, int result);
OMNISAN_FUZZER_HOOK __sanitizer_weak_hook_strncasecmp(void* pc, const char* left, const char* right, size_t limit,
                                                      int result);
OMNISAN_FUZZER_HOOK __sanitizer_weak_hook_strcasecmp(void* pc, const char* left, const char* right, int result);
OMNISAN_FUZZER_HOOK __sanitizer_weak_hook_strstr(void* pc, const char* whole, const char* part, char* found);
OMNISAN_FUZZER_HOOK __sanitizer_weak_hook_strcasestr(void* pc, const char* whole, const char* part, char* found);
OMNISAN_FUZZER_HOOK __sanitizer_weak_hook_memmem(void* pc, const void* whole, size_t whole_size, const void* part,
                                                 size_t part_size, void* found);

namespace omnisan {

OMNISAN_INLINE bool has_fuzzer_hooks() {
  return __sanitizer_weak_hook_memcmp != nullptr || __sanitizer_weak_hook_strncmp != nullptr ||
         __sanitizer_weak_hook_strcmp != nullptr || __sanitizer_weak_hook_strncasecmp != nullptr ||
         __sanitizer_weak_hook_strcasecmp != nullptr;
}

// Call it outside the runtime.
inline void show_comparison(uptr pc, uptr left, uptr right, usize limit, Comparison kind) {
  if (kind == Comparison::kWideStrings || limit == 0) return;
  const usize last = compared_size(left, right, limit, kind) - 1;
  const bool is_caseless = kind == Comparison::kCaselessStrings;
  const auto last_of = [&](uptr side) {
    const int letter = *pointer_to(side + last);
    return is_caseless && letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter;
  };
  const int result = last_of(left) - last_of(right);
  const char* const sides[] = {pointer_to<char>(left), pointer_to<char>(right)};
  if (kind == Comparison::kBytes) {
    if (__sanitizer_weak_hook_memcmp != nullptr)
      __sanitizer_weak_hook_memcmp(pointer_to(pc), sides[0], sides[1], limit, result);
  } else if (limit != kNoLimit) {
    const auto hook = is_caseless ? __sanitizer_weak_hook_strncasecmp : __sanitizer_weak_hook_strncmp;
    if (hook != nullptr) hook(pointer_to(pc), sides[0], sides[1], limit, result);
  } else {
    const auto hook = is_caseless ? __sanitizer_weak_hook_strcasecmp : __sanitizer_weak_hook_strcmp;
    if (hook != nullptr) hook(pointer_to(pc), sides[0], sides[1], result);
  }
}

// The same after a search. Of a string only the beginning counts.
inline void show_search(uptr pc, Range whole, Range part, Comparison kind, uptr found) {
  const char* const texts[] = {pointer_to<char>(whole.begin), pointer_to<char>(part.begin)};
  if (kind == Comparison::kBytes) {
    if (__sanitizer_weak_hook_memmem != nullptr)
      __sanitizer_weak_hook_memmem(pointer_to(pc), texts[0], whole.size(), texts[1], part.size(), pointer_to(found));
  } else {
    const auto hook = kind == Comparison::kStrings ? __sanitizer_weak_hook_strstr : __sanitizer_weak_hook_strcasestr;
    if (hook != nullptr) hook(pointer_to(pc), texts[0], texts[1], pointer_to<char>(found));
  }
}

}  // namespace omnisan
