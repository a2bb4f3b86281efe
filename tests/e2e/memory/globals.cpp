// Global variables have gaps on both sides, and look as they did to the linker and the debugger.
// RUN: %cc -O1 -fPIC -shared %S/Inputs/globals_library.c -o %t.plugin.so
// RUN: %cxx -O1 -w -DPLUGIN='"%t.plugin.so"' -ffunction-sections -fdata-sections -c %s -o %t.o
// RUN: %cxx -Wl,--gc-sections,-z,start-stop-gc %t.o -o %t && %t 2>&1 | %expect %s
// RUN: %cxx -Wl,--gc-sections -fuse-ld=lld %t.o -o %t && %t 2>&1 | %expect %s
// RUN: env OMNISAN_OPTIONS=detect_global_overflows=0 %t both_ends 2>&1 | %expect %s --check-prefix=OFF
// RUN: llvm-nm --print-size %t | FileCheck %s --check-prefix=SYMBOL
// RUN: llvm-dwarfdump --name=prices %t | FileCheck %s --check-prefix=DEBUG
// RUN: %cxx -O0 -w -DPLUGIN='""' -Wl,--gc-sections -ffunction-sections -fdata-sections -fno-omnisan=globals %s -o %t
// RUN: %t both_ends 2>&1 | %expect %s --check-prefix=OFF
// OFF: exit 0
// SYMBOL: 0000000000000018 D prices
// DEBUG: DW_AT_location{{.*}}DW_OP_plus_uconst 0x20

// A program that is not position-independent gets a copy of a library's variable.
// RUN: echo 'extern int library_table[5]; int main(void) { return library_table[4] - 5; }' > %t.c
// RUN: %cc -fno-pic -no-pie %t.c %t.plugin.so -o %t && %t
#include <dlfcn.h>

#ifndef PLUGIN
#define PLUGIN "the path that the RUN line gives"
#endif

#include "Inputs/scenarios.h"

int prices[6] = {4, 8, 15, 16, 23, 42};
static char zeros[100];
const short constants[3] = {1, 2, 3};

// The link succeeds only if this is still collected.
extern int defined_nowhere;
int* unused = &defined_nowhere;

// CHECK-LABEL: == both_ends
// CHECK: 0 bytes after the 24-byte global variable 'prices' of {{.*}}, declared at {{.*}}globals.cpp:[[@LINE-9]]
// CHECK: SUMMARY: OmniSanitizer: global-buffer-overflow
// CHECK: 1 byte before the 100-byte global variable 'zeros'
// CHECK: SUMMARY: OmniSanitizer: global-buffer-overflow
// CHECK: 0 bytes after the 6-byte global variable 'constants'
// CHECK: SUMMARY: OmniSanitizer: global-buffer-overflow
// CHECK: 0 bytes after the 4-byte global variable '<string literal>'
// CHECK: SUMMARY: OmniSanitizer: global-buffer-overflow
SCENARIO(both_ends) {
  opaque(prices[opaque(6)]);
  opaque(opaque(zeros)[-1]);
  opaque(constants[opaque(3)]);
  opaque(opaque("abc")[4]);
}

// CHECK-LABEL: == plugin_is_unloaded
// CHECK: 0 bytes after the 7-byte global variable 'hidden_buffer' of {{.*}}plugin.so
// CHECK: SUMMARY: OmniSanitizer: global-buffer-overflow
// CHECK: exit 66
extern "C" int __asan_address_is_poisoned(const void*);
SCENARIO(plugin_is_unloaded) {
  void* plugin = dlopen(PLUGIN, RTLD_NOW);
  char* buffer = reinterpret_cast<char* (*)()>(dlsym(plugin, "library_buffer"))();
  buffer[7] = 1;
  dlclose(plugin);
  if (__asan_address_is_poisoned(buffer + 7) != 0) puts("SUMMARY: the gap has outlived its library");
}

__attribute__((section("rows"), used, retain)) int first_row = 1;
__attribute__((section("rows"), used, retain)) int second_row = 2;
extern "C" int __start_rows[], __stop_rows[];
__attribute__((no_sanitize("address"))) int unguarded[2] = {1, 2};
extern "C" int original[2] = {3, 4};
extern int other_name[2] __attribute__((alias("original")));
thread_local int own[2] = {5, 6};
inline int shared[2] = {7, 8};
alignas(256) char aligned[3];

// CHECK-LABEL: == special_variables
// CHECK-NEXT: exit 0
SCENARIO(special_variables) {
  REQUIRE(opaque(__stop_rows) - __start_rows == 2 && opaque(__start_rows)[0] + __start_rows[1] == 3);
  REQUIRE(__asan_address_is_poisoned(unguarded + 2) == 0 || __asan_address_is_poisoned(unguarded - 1) == 0);
  REQUIRE(opaque(other_name) == original && opaque(own)[1] + opaque(shared)[1] == 14);
  REQUIRE(reinterpret_cast<size_t>(opaque(aligned)) % 256 == 0);
}
