// expect: clean
// flags: -msse4.1
// Loads 16 bytes of a buffer whose tail is unset, and zeroes that tail with a byte shuffle before using the sum.
#include <immintrin.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) static long long fold(const char* text, int size) {
  const __m128i ramp = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  __m128i picks = _mm_sub_epi8(ramp, _mm_set1_epi8(16 - size));
  __m128i kept = _mm_shuffle_epi8(_mm_load_si128((const __m128i*)text), picks);
  return _mm_extract_epi64(kept, 0) ^ _mm_extract_epi64(kept, 1);
}

int main(void) {
  volatile int size = 5;
  char* text = aligned_alloc(16, 16);
  memcpy(text, "hello", size);
  long long sum = fold(text, size);
  free(text);
  return sum == 0;
}
