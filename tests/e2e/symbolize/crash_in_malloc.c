// The very first call comes from a SIGSEGV handler that has interrupted malloc while it holds its lock.
//
// RUN: %native_cc -O1 -g -gz %s -o %t %library
// RUN: %t | FileCheck %s
//
// The guard does notice an allocation.
// RUN: %status 134 %t allocate
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "Inputs/allocation_guard.h"
#include "Inputs/print_frames.h"

enum { kPage = 4096, kBlockSize = 100000 };

static int handler_allocates;
static void* volatile block;

static void print_variable(const struct omnisan_variable* variable, void* unused) {
  print_frame(&(struct omnisan_frame){variable->name, variable->file, variable->line, .module = variable->module}, 0);
}

static void on_crash(int number, siginfo_t* information, void* context) {
  allocation_is_forbidden = 1;
  if (handler_allocates) block = strdup("text");
  errno = EDOM;
  print_stack(context);
  // CHECK: [_int_malloc] malloc.c:{{[1-9][0-9]*}} in libc.so.6
  // CHECK: [malloc] allocation_guard.h:{{[1-9]}}
  // CHECK-NEXT: [main] crash_in_malloc.c:[[@LINE+24]]
  // CHECK: [_start]
  omnisan_symbolize_data((uintptr_t)&block + 3, print_variable, NULL);
  // CHECK-NEXT: [block] crash_in_malloc.c:19
  omnisan_remember_modules();
  _exit(errno == EDOM ? 0 : 1);
}

static void* do_nothing(void* unused) { return NULL; }

int main(int count, char** arguments) {
  handler_allocates = count > 1;
  static char handler_stack[32768];
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);

  pthread_t thread;  // malloc locks only once there has been a second thread
  pthread_create(&thread, NULL, do_nothing, NULL);
  pthread_join(thread, NULL);

  // The next allocation reads the header that follows this one.
  block = malloc(kBlockSize);
  const uintptr_t header = (uintptr_t)block + kBlockSize + sizeof(size_t);
  mprotect((void*)(header / kPage * kPage), kPage, PROT_NONE);
  block = malloc(kBlockSize);
  return 2;
}
