// How the C++ library keeps the exceptions that are being handled.
#pragma once

#include "platform/compiler.h"

namespace omnisan {

// libstdc++'s header of an exception, as far as we need it.
struct GnuExceptionHeader {
  static constexpr u64 kPrimary = 0x474e5543432b2b00;  // "GNUCC++\0"
  static constexpr u64 kRethrown = kPrimary + 1;       // by rethrow_exception

  uptr primary_object;  // of a rethrown one
  u64 unused[9];
  u64 kind;
  u64 unwinder_state[3];
};

// The same in libc++abi.
struct LlvmExceptionHeader {
  static constexpr u64 kPrimary = 0x434c4e47432b2b00;  // "CLNGC++\0"
  static constexpr u64 kRethrown = kPrimary + 1;

  u64 reserved;
  uptr primary_object;
  u64 unused[10];
  u64 kind;
  u64 unwinder_state[3];
};

// Zero if the header is of another kind.
template <typename Header>
uptr object_of_exception(uptr address) {
  const Header* header = pointer_to<Header>(address);
  if (header->kind == Header::kRethrown) return header->primary_object;
  return header->kind == Header::kPrimary ? address_of(header + 1) : 0;
}

// The innermost one's object, or zero. `globals` is the result of __cxa_get_globals.
inline uptr caught_exception(uptr globals) {
  const uptr header = *pointer_to<uptr>(globals);
  if (header == 0) return 0;
  const uptr object = object_of_exception<GnuExceptionHeader>(header);
  return object != 0 ? object : object_of_exception<LlvmExceptionHeader>(header);
}

}  // namespace omnisan
