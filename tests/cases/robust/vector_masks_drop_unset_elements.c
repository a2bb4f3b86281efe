// expect: clean
// flags: -mavx2
// Each function loads a whole register of which only the start is set, and drops the rest in its own way.
#include <immintrin.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline)) static

static __m128i load(const void* from) { return _mm_load_si128(from); }

static __m128i first_bytes(int count) {
  return _mm_cmpgt_epi8(_mm_set1_epi8((char)count),
                        _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

APART int length_by_signs(const char* text) {
  return __builtin_ctz(_mm_movemask_epi8(_mm_cmpeq_epi8(load(text), _mm_setzero_si128())));
}

APART int length_by_comparison(const char* text) {
  return _mm_cmpistri(_mm_setzero_si128(), load(text), _SIDD_CMP_EQUAL_EACH);
}

APART int place_of_letter(const char* text, int size) {
  return _mm_cmpestri(_mm_set1_epi8('o'), 1, load(text), size, 0);
}

APART long long blended(const char* text, const __m128i* kept) {
  return _mm_extract_epi64(_mm_blendv_epi8(_mm_setzero_si128(), load(text), *kept), 1);
}

APART int is_all_zero(const char* text, const __m128i* kept) { return _mm_testz_si128(load(text), *kept); }

APART int permuted(const int* numbers, int index) {
  const __m256i all = _mm256_load_si256((const __m256i*)numbers);
  return _mm256_extract_epi32(_mm256_permutevar8x32_epi32(all, _mm256_set1_epi32(index)), 7);
}

APART int sum_of_first_two(const int* numbers) {
  return _mm_cvtsi128_si32(_mm_hadd_epi32(load(numbers), load(numbers + 4)));
}

APART int masked_copy(int* numbers, const __m128i* kept) {
  _mm_maskstore_epi32(numbers + 4, *kept, _mm_maskload_epi32(numbers, *kept));
  return numbers[5];
}

int main(void) {
  volatile int size = 5;
  char* text = aligned_alloc(16, 16);
  int* numbers = aligned_alloc(32, 32);
  memcpy(text, "hello", size + 1);
  numbers[0] = 3;
  numbers[1] = 4;
  const __m128i kept = first_bytes(size);
  const __m128i two_numbers = first_bytes(size + 3);
  const int right = length_by_signs(text) == 5 && length_by_comparison(text) == 5 && place_of_letter(text, size) == 4 &&
                    blended(text, &kept) == 0 && !is_all_zero(text, &kept) && permuted(numbers, size - 4) == 4 &&
                    sum_of_first_two(numbers) == 7 && masked_copy(numbers, &two_numbers) == 4;
  free(text);
  free(numbers);
  return !right;
}
