// expect: clean
// flags: -lz -lcrypto
// Prebuilt zlib and OpenSSL write into fresh heap and stack buffers, and the
// program branches on exactly the bytes that they wrote.
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

int main(void) {
  unsigned char plain[600];
  for (size_t i = 0; i < sizeof plain; i++) plain[i] = (unsigned char)(i % 23);

  uLongf packed_size = compressBound(sizeof plain), restored_size = sizeof plain;
  unsigned char *packed = malloc(packed_size), *restored = malloc(restored_size);
  if (!packed || !restored) return 2;
  if (compress(packed, &packed_size, plain, sizeof plain) != Z_OK) return 3;
  if (uncompress(restored, &restored_size, packed, packed_size) != Z_OK) return 4;

  unsigned char before[EVP_MAX_MD_SIZE], after[EVP_MAX_MD_SIZE];
  unsigned before_size, after_size;
  if (!EVP_Digest(plain, sizeof plain, before, &before_size, EVP_sha256(), 0)) return 5;
  if (!EVP_Digest(restored, restored_size, after, &after_size, EVP_sha256(), 0)) return 6;

  int same = packed[0] == 0x78 && restored[599] == plain[599] && before_size == after_size &&
             memcmp(before, after, before_size) == 0;
  free(packed);
  free(restored);
  return same ? 0 : 1;
}
