// expect: clean
// Fibers on two stacks start each other in turn, by a few lines of assembly, and none ever returns. Each has a local
// array, whose memory must come back.
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

_Noreturn void start_on(char* top, void (*function)(long), long argument);
__asm__(".text\nstart_on: mov %rdi, %rsp\n mov %rdx, %rdi\n call *%rsi\n ud2");

enum { kStackSize = 1 << 16 };
static _Alignas(16) char stacks[2][kStackSize];
static char* volatile seen;

static void step(long left) {
  char name[100];
  memset(name, 'x', sizeof name);
  seen = name;
  if (left != 0) start_on(stacks[left % 2] + kStackSize, step, left - 1);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  exit(usage.ru_maxrss > 100L * 1024);
}

int main(void) { step(1500000); }
