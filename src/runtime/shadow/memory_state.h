// Sets the planes when memory starts or ends a life.
#pragma once

#include <bit>
#include <cstring>
#include <utility>

#include "depot/origin_depot.h"
#include "shadow/planes.h"

namespace omnisan {

// The bytes of fresh memory, by address modulo 8.
inline constinit u64 fill_pattern = kDefaultFillPattern;

// Writes `value` over `size` bytes, rounded up to a multiple of 16.
OMNISAN_INLINE void fill_pairs(void* to, usize size, u64 value) {
  using Pair = u64 __attribute__((vector_size(16)));
  auto* at = static_cast<u8*>(to);
  for (usize done = 0; done < size; done += 16) {
    store_unaligned(at + done, Pair{value, value});
    asm("" : "+r"(done));  // sizes are mostly small: a call of memset, or an unrolled loop, would be slower
  }
}

// The next four take an object that starts at a multiple of 16 and has at least 16 bytes of gap behind it.

OMNISAN_INLINE void make_addressable(uptr begin, usize size) {
  fill_pairs(hot_of(begin), round_down(size, 16), HotWord::kFresh);
  if (size % 16 >= 8) *hot_of(begin + size - 8 - size % 8) = HotWord::kFresh;
  if (size % 8 != 0) *hot_of(begin + size) = HotWord::fresh(byte_mask(0, size % 8));
}

OMNISAN_INLINE void make_unaddressable(uptr begin, usize size) {
  fill_pairs(hot_of(begin), size, HotWord::kUnaddressable);
}

OMNISAN_INLINE void make_uninitialized(uptr begin, usize size, Origin origin) {
  fill_pairs(pointer_to(begin), size, fill_pattern);
  fill_pairs(shadow_of(begin), size, ~u64{0});
  fill_pairs(origin_of(begin), size, origin.id * u64{0x100000001});
}

OMNISAN_INLINE void make_initialized(uptr begin, usize size) { fill_pairs(shadow_of(begin), size, 0); }

// The rest take any range of program memory.

void clear_shadow(Range range);

// Makes bytes addressable or not. Words that it touches lose their history.
void set_addressable(Range range, bool addressable);

// The first unaddressable byte, or `range.end`.
uptr first_unaddressable(Range range);

// The first byte with an uninitialised bit, or `range.end`.
uptr first_poisoned(Range range);

// Makes whole words as a new mapping is: addressable, initialised and without history. Gives back what it can.
void reset_memory(Range range);

}  // namespace omnisan
