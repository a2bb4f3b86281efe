// expect: stack-buffer-overflow
// flags: -lcrypto
// needs: libssl-dev
// mentions: digest
// The array has room for a digest of SHA-1, and prebuilt OpenSSL writes one of SHA-256.
#include <openssl/evp.h>
#include <stdio.h>

int main(int count, char** arguments) {
  unsigned char digest[19 + count];
  EVP_Digest(arguments[0], 1, digest, NULL, EVP_sha256(), NULL);
  printf("%d\n", digest[0]);
}
