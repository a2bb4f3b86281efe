// Sixteen bytes at a time, with SSE2.
#pragma once

#include <emmintrin.h>
#include <span>

#include "platform/compiler.h"

namespace omnisan {

using WordPair = u64 __attribute__((vector_size(16)));

// All ones in each byte in which the two are equal.
OMNISAN_INLINE WordPair equal_bytes(WordPair left, WordPair right) { return _mm_cmpeq_epi8(left, right); }

// All ones in each 32-bit part whose top bit is set.
OMNISAN_INLINE WordPair spread_top_bits(WordPair parts) { return _mm_srai_epi32(parts, 31); }

// The top bit of each byte.
OMNISAN_INLINE unsigned top_bits_of_bytes(WordPair bytes) { return _mm_movemask_epi8(bytes); }

// Both sides are aligned to 16 bytes, and the count is even.
inline void copy_past_caches(std::span<const u64> words, u64* to) {
  for (usize at = 0; at < words.size(); at += 2) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at), _mm_load_si128(reinterpret_cast<const __m128i*>(&words[at])));
  }
  _mm_sfence();
}

}  // namespace omnisan
