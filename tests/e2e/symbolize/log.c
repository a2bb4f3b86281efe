// `omnisan symbolize --log` fills in a report from a stripped binary, and leaves the rest of it as it is.
//
// RUN: rm -rf %t && mkdir -p "%t/a (b)" && cd %t
// RUN: %native_cc -O1 -g -Wl,--build-id=0x0123abcd %s -o unstripped %library
// RUN: strip unstripped -o "a (b)/program" && "a (b)/program" > report
// RUN: %omnisan symbolize --log report unstripped > filled
// RUN: FileCheck %s --match-full-lines --strict-whitespace < filled
// RUN: %omnisan symbolize --log - unstripped < filled | diff - filled
//
// RUN: mkdir -p debug/.build-id/01 && cp unstripped debug/.build-id/01/23abcd.debug
// RUN: %omnisan symbolize --log report | diff - report
// RUN: %native_cc -O0 -g %s -o "a (b)/program" %library
// RUN: %omnisan symbolize --log report 2> warnings | diff - report
// RUN: grep -c 'program is not the build that made the report' warnings | grep -x 1
// RUN: %omnisan symbolize --log report --debug-file-directory debug | diff - filled
#include <omnisan/symbolize.h>
#include <stdio.h>

static void print_place(const struct omnisan_frame* frame, void* unused) {
  printf("(%s+%#zx)", frame->module, (size_t)frame->module_offset);
}

static void print_line(const char* before, uintptr_t pc, const char* after) {
  fputs(before, stdout);
  omnisan_symbolize_code(pc, print_place, NULL);
  puts(after);
}

__attribute__((noinline)) static void report(void) {
  const uintptr_t pc = (uintptr_t)__builtin_return_address(0) - 1;
  puts("ERROR: see #12 (x+0x1)");
  // CHECK:ERROR: see #12 (x+0x1)
  print_line("    #0 0x1234 ", pc, " (BuildId: 0123abcd)");
  // CHECK-NEXT:    #0 0x1234 in inner {{/.*}}/log.c:[[@LINE+12]]:58
  // CHECK-NEXT:    #1 0x1234 in main {{/.*}}/log.c:[[@LINE+14]]:3
  puts("    #1 0x5678 in caller(void (*)(int)) /src/caller.cpp:3:4");
  // CHECK-NEXT:    #2 0x5678 in caller(void (*)(int)) /src/caller.cpp:3:4
  print_line("7:     #0 0x1234 in old(void (*)(int)) ", pc, " (BuildId: 0123abcd)");
  // CHECK-NEXT:7:     #0 0x1234 in inner {{/.*}}/log.c:[[@LINE+7]]:58
  // CHECK-NEXT:7:     #1 0x1234 in main {{/.*}}/log.c:[[@LINE+9]]:3
  print_line("SUMMARY: OmniSanitizer: data-race ", pc, " in ??");
  // CHECK-NEXT:SUMMARY: OmniSanitizer: data-race {{/.*}}/log.c:[[@LINE+4]] in inner
}

// The frames above are this call's, which is inlined into main.
__attribute__((always_inline)) static void inner(void) { report(); }

int main(void) {
  inner();
  return 0;
}
