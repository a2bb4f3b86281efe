// How libstdc++ lays out its streams.
#pragma once

#include <string_view>

#include "platform/compiler.h"

namespace omnisan {

// The place where the buffer of an istream or ostream keeps its position for writing, if that buffer is a plain one
// for a string or a file. Otherwise empty: std::cout may be shared, the program's own buffers may have locks, and a
// stream that has failed leaves its buffer alone.
inline Range unlocked_position_of(uptr stream) {
  constexpr uptr kOffsetOfBaseInTable = 24;
  constexpr uptr kStateInBase = 32;
  constexpr uptr kBufferInBase = 232;
  constexpr uptr kPositionInBuffer = 40;
  const auto word_at = [](uptr address) { return *pointer_to<uptr>(address); };

  const uptr base = stream + word_at(word_at(stream) - kOffsetOfBaseInTable);
  const uptr buffer = word_at(base + kBufferInBase);
  if (*pointer_to<u32>(base + kStateInBase) != 0 || buffer == 0) return {};
  const uptr type = word_at(word_at(buffer) - sizeof(uptr));
  if (type == 0) return {};  // compiled with -fno-rtti, so not the library's
  const std::string_view name = pointer_to<char>(word_at(type + sizeof(uptr)));
  const bool is_plain = name.starts_with("NSt7__cxx1115basic_stringbufI") || name.starts_with("St15basic_stringbufI") ||
                        name.starts_with("St13basic_filebufI");
  return is_plain ? Range{buffer + kPositionInBuffer, buffer + kPositionInBuffer + sizeof(uptr)} : Range{};
}

}  // namespace omnisan
