// Memory for the runtime's own objects. Thread-safe, but it locks: a signal handler that may have interrupted the
// runtime maps pages instead.
#pragma once

#include <new>
#include <string_view>
#include <utility>

#include "platform/compiler.h"

namespace omnisan {

// Never null, aligned to 16 bytes, with any contents. Blocks of up to 32 KiB stay mapped after they are freed.
void* internal_allocate(usize size);
void internal_free(void* block, usize size);

template <typename T, typename... Arguments>
T* create(Arguments&&... arguments) {
  static_assert(alignof(T) <= 16);
  return new (internal_allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
}

template <typename T>
void destroy(T* object) {
  object->~T();
  internal_free(object, sizeof(T));
}

// A terminated copy that lasts as long as the process.
const char* keep_string(std::string_view text);

}  // namespace omnisan
