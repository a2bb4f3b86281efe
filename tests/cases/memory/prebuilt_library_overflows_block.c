// expect: heap-buffer-overflow
// mentions: make_key
// flags: -lcrypto
// Prebuilt OpenSSL is asked for a 32-byte digest in a 26-byte block. No instrumented
// access and no C library call touches the six bytes past its end.
#include <openssl/evp.h>
#include <stdlib.h>

static volatile size_t key_size = 26;
static unsigned char* volatile key;

__attribute__((noinline)) void make_key(void) { key = malloc(key_size); }

int main(void) {
  make_key();
  int done = EVP_Digest("phrase", 6, key, NULL, EVP_sha256(), NULL);
  free(key);
  return !done;
}
