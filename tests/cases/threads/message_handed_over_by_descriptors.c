// expect: clean
// A heap message goes to another thread, which changes and frees it. Only the kernel
// orders the two: through a pipe, an eventfd and a socket pair in turn.
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

struct Message {
  long number, square;
};
struct Channel {
  int ends[2], is_socket;
  long sum;
};

static void* receive(void* argument) {
  struct Channel* channel = argument;
  uint64_t address;
  struct iovec part = {&address, sizeof address};
  struct msghdr header = {.msg_iov = &part, .msg_iovlen = 1};
  ssize_t size = channel->is_socket ? recvmsg(channel->ends[0], &header, MSG_WAITALL)
                                    : read(channel->ends[0], &address, sizeof address);
  if (size != sizeof address) abort();
  struct Message* message = (struct Message*)(uintptr_t)address;
  message->square += message->number;
  channel->sum = message->square;
  free(message);
  return 0;
}

static int hand_over(struct Channel* channel, long number) {
  pthread_t receiver;
  if (pthread_create(&receiver, 0, receive, channel)) abort();
  struct Message* message = malloc(sizeof *message);
  *message = (struct Message){number, number * number};
  uint64_t address = (uintptr_t)message;
  ssize_t size = channel->is_socket ? send(channel->ends[1], &address, sizeof address, 0)
                                    : write(channel->ends[1], &address, sizeof address);
  if (size != sizeof address) abort();
  pthread_join(receiver, 0);
  return channel->sum == number * (number + 1);
}

int main(void) {
  struct Channel channels[3] = {[2].is_socket = 1};
  if (pipe(channels[0].ends) || socketpair(AF_UNIX, SOCK_STREAM, 0, channels[2].ends)) return 2;
  channels[1].ends[0] = eventfd(0, 0);
  channels[1].ends[1] = dup(channels[1].ends[0]);
  for (long number = 0; number < 90; number++)
    if (!hand_over(&channels[number % 3], number)) return 1;
  return 0;
}
