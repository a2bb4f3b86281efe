// How the C++ library keeps the exceptions that are being handled.
#pragma once

#include "platform/compiler.h"

namespace omnisan {

// libstdc++'s header of an exception, as far as we need it.
struct ExceptionHeader {
  static constexpr u64 kPrimary = 0x474e5543432b2b00;  // "GNUCC++\0"
  static constexpr u64 kRethrown = kPrimary + 1;       // by rethrow_exception

  uptr primary_object;  // of a rethrown one
  u64 unused[9];
  u64 kind;
  u64 unwinder_state[3];
};

// The innermost one's object, or zero. `globals` is the result of __cxa_get_globals.
inline uptr caught_exception(uptr globals) {
  const ExceptionHeader* header = *pointer_to<const ExceptionHeader*>(globals);
  if (header == nullptr) return 0;
  if (header->kind == ExceptionHeader::kRethrown) return header->primary_object;
  return header->kind == ExceptionHeader::kPrimary ? address_of(header + 1) : 0;
}

}  // namespace omnisan
