// expect: clean
// flags: -lz -lcrypto
// zlib and OpenSSL write 1 to 3 bytes into fresh locals, often enough that some
// output is made only of the fill pattern, whichever byte that is.
#include <openssl/rand.h>
#include <string.h>
#include <zlib.h>

static volatile int high_bytes;

__attribute__((noinline)) int unpacks(unsigned char* output, int size, int value) {
  unsigned char plain[3], packed[32];
  memset(plain, value, sizeof plain);
  uLongf packed_size = sizeof packed, output_size = size;
  if (compress(packed, &packed_size, plain, size) != Z_OK) return 0;
  if (uncompress(output, &output_size, packed, packed_size) != Z_OK) return 0;
  for (int i = 0; i < size; i++)
    if (output[i] != value) return 0;
  return 1;
}

__attribute__((noinline)) int unpacks_into_locals(int value) {
  unsigned char one, two[2], three[3], roomy[16];
  return unpacks(&one, 1, value) && unpacks(two, 2, value) && unpacks(three, 3, value) && unpacks(roomy, 1, value);
}

__attribute__((noinline)) int draws(unsigned char* output, int size) {
  if (RAND_bytes(output, size) != 1) return 0;
  for (int i = 0; i < size; i++)
    if (output[i] > 127) high_bytes++;
  return 1;
}

__attribute__((noinline)) int draws_into_locals(void) {
  unsigned char one, two[2], three[3], roomy[16];
  return draws(&one, 1) && draws(two, 2) && draws(three, 3) && draws(roomy, 1);
}

int main(void) {
  for (int value = 0; value < 256; value++)
    if (!unpacks_into_locals(value)) return 1;
  for (int i = 0; i < 10000; i++)
    if (!draws_into_locals()) return 2;
  return 0;
}
