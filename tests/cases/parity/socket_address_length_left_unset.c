// expect: use-of-uninitialized-value
// The length that getsockname reads, to learn the room for the address, is never set.
#include <sys/socket.h>

int main(void) {
  int ends[2];
  struct sockaddr_storage address;
  socklen_t length;
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  getsockname(ends[0], (struct sockaddr*)&address, &length);
  return 0;
}
