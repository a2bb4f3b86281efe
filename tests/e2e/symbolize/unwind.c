// Stacks are whole through code without frame pointers, signal frames and unusual frames, and a corrupt one ends.
//
// RUN: %native_cc -O2 -g -fno-optimize-sibling-calls -fno-builtin %s -o %t %library
// RUN: %t qsort | FileCheck %s --check-prefixes=QSORT,MAIN
// RUN: %t signal | FileCheck %s --check-prefixes=SIGNAL,MAIN
// RUN: %t libc | FileCheck %s --check-prefixes=LIBC,MAIN
// RUN: %t vdso | FileCheck %s --check-prefixes=VDSO,MAIN
// RUN: %t null | FileCheck %s --check-prefixes=NULL,MAIN
// RUN: %t register | FileCheck %s --check-prefixes=REGISTER,MAIN
// RUN: %t bare | FileCheck %s --check-prefixes=BARE,MAIN
// RUN: %t stub | FileCheck %s --check-prefixes=STUB,MAIN
// RUN: %t elsewhere | FileCheck %s --check-prefixes=ELSEWHERE,MAIN
// RUN: %t overflow | FileCheck %s --check-prefix=OVERFLOW
// RUN: %t corrupt | FileCheck %s --check-prefix=CORRUPT
//
// GCC realigns a stack with expressions, and a wide page size leaves gaps between the executable's segments.
// RUN: %gcc -O2 -g -fno-optimize-sibling-calls -no-pie -Wl,-z,max-page-size=0x200000 %s -o %t %library
// RUN: %t aligned | FileCheck %s --check-prefixes=ALIGNED,MAIN
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "Inputs/print_frames.h"

static void stop(void) {
  print_stack(NULL);
  _exit(0);
}

static void on_crash(int number, siginfo_t* information, void* context) {
  print_stack(context);
  _exit(0);
}

// QSORT: [compare] unwind.c:[[@LINE+2]]
// QSORT-NEXT: in libc.so.6
static int compare(const void* a, const void* b) { return stop(), 0; }

// SIGNAL: [on_signal] unwind.c:[[@LINE+3]]
// SIGNAL-NEXT: [__restore_rt]
// SIGNAL: [raise]
static void on_signal(int number) { stop(); }

// LIBC: [__strlen{{.*}}] {{.*}} in libc.so.6
// VDSO: in linux-vdso.so.1
// NULL: [] :0 in {{$}}

// Functions whose frame is found by rbx, by a frame pointer alone, by being a linkage stub, on a stack at a lower
// address, and not at all.
// REGISTER: [call_with_rbx_frame]
// BARE: [call_without_table]
// STUB: [stub_without_table]
// ELSEWHERE: [call_on_stack]
// CORRUPT: [call_on_corrupt_frame]
// CORRUPT-NOT: [main]
void call_with_rbx_frame(void (*function)(void));
void call_without_table(void (*function)(void));
void stub_without_table(void);
void call_on_stack(void (*function)(void), void* top);
void call_on_corrupt_frame(void (*function)(void));
__asm__(
    ".text\n"
    "call_with_rbx_frame: .cfi_startproc\n"
    "  push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
    "  mov %rsp, %rbx; .cfi_def_cfa_register %rbx\n"
    "  sub $64, %rsp; call *%rdi; ud2; .cfi_endproc\n"
    "call_without_table:\n"
    "  push %rbp; mov %rsp, %rbp; sub $64, %rsp; call *%rdi; ud2\n"
    "stub_without_table:\n"
    "  jmp *0x7fff0000(%rip)\n"
    "call_on_stack: .cfi_startproc\n"
    "  push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"
    "  mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
    "  mov %rsi, %rsp; call *%rdi; ud2; .cfi_endproc\n"
    "call_on_corrupt_frame:\n"
    "  push %rbp; movabs $0x7ffffffff000, %rbp; call *%rdi; ud2\n");

// The stack is a part of this frame, which lies above the frame that switches to it.
static void call_on_higher_stack(void) {
  char stack[32768] __attribute__((aligned(16)));
  call_on_stack(stop, stack + sizeof stack);
}

// ALIGNED: [realign] unwind.c:[[@LINE+4]]
__attribute__((noinline)) static void realign(int size) {
  char aligned[64] __attribute__((aligned(64)));
  __asm__ volatile("" : : "r"(aligned), "r"(alloca(size)));
  stop();
}

// OVERFLOW-COUNT-32: [recurse] unwind.c
__attribute__((noinline)) static void recurse(volatile char* outer) {
  volatile char local[1024];
  local[0] = *outer;
  if (local[0] != 0) recurse(local);
}

int main(int count, char** arguments) {
  static char handler_stack[32768];
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);

  const char* mode = arguments[1];
  void* volatile nowhere = (void*)8;
  void (*volatile no_function)(void) = NULL;
  if (strcmp(mode, "qsort") == 0) qsort((int[]){2, 1}, 2, sizeof(int), compare);
  if (strcmp(mode, "signal") == 0) raise(SIGUSR1);
  if (strcmp(mode, "libc") == 0) return (int)strlen(nowhere);
  if (strcmp(mode, "vdso") == 0) time(nowhere);
  if (strcmp(mode, "null") == 0) no_function();  // NOLINT: the crash is the test
  if (strcmp(mode, "register") == 0) call_with_rbx_frame(stop);
  if (strcmp(mode, "bare") == 0) call_without_table(stop);
  if (strcmp(mode, "stub") == 0) stub_without_table();
  if (strcmp(mode, "elsewhere") == 0) call_on_higher_stack();
  if (strcmp(mode, "corrupt") == 0) call_on_corrupt_frame(stop);
  if (strcmp(mode, "aligned") == 0) realign(count);
  if (strcmp(mode, "overflow") == 0) recurse(arguments[1]);
  return 1;
}
// MAIN: [main] unwind.c:{{[1-9][0-9]+}} in
// MAIN: [_start]
// MAIN-NOT: [
