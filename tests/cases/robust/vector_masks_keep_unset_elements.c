// expect: use-of-uninitialized-value
// mentions: by_shuffle by_blend by_signs by_test by_string by_pairs by_masked_load
// flags: -mavx2
// Each function keeps a byte beyond the five that are set, and branches on it.
#include <immintrin.h>
#include <stdlib.h>
#include <string.h>

#define DECIDES(name, condition)                        \
  __attribute__((noinline)) static void name(void) {    \
    char* text = aligned_alloc(16, 16);                 \
    memcpy(text, "hello", five);                        \
    const __m128i all = *(const volatile __m128i*)text; \
    if (condition) taken = 1;                           \
    free(text);                                         \
  }

static volatile int five = 5;
static volatile int taken;
static volatile __m128i upper_half = {0, -1};

DECIDES(by_shuffle, _mm_cvtsi128_si32(_mm_shuffle_epi8(all, _mm_set1_epi8((char)five))) == 7)
DECIDES(by_blend, _mm_extract_epi32(_mm_blendv_epi8(_mm_setzero_si128(), all, upper_half), 3) == 7)
DECIDES(by_signs, __builtin_ctz(_mm_movemask_epi8(all) | 1 << 16) == five)
DECIDES(by_test, _mm_testz_si128(all, upper_half))
DECIDES(by_string, _mm_cmpistri(_mm_setzero_si128(), all, _SIDD_CMP_EQUAL_EACH) == five)
DECIDES(by_pairs, _mm_cvtsi128_si32(_mm_hadd_epi32(all, _mm_setzero_si128())) == five)
DECIDES(by_masked_load, _mm_extract_epi32(_mm_maskload_epi32((const int*)text, upper_half), 2) == five)

int main(void) {
  by_shuffle();
  by_blend();
  by_signs();
  by_test();
  by_string();
  by_pairs();
  by_masked_load();
}
