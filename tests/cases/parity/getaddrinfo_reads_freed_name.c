// expect: heap-use-after-free
// A numeric host name is converted after its string has been freed.
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  struct addrinfo hints = {.ai_flags = AI_NUMERICHOST}, *found;
  char* volatile name = strdup("127.0.0.1");
  free(name);
  if (getaddrinfo(name, 0, &hints, &found) == 0) freeaddrinfo(found);
  return 0;
}
