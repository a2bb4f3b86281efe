// Libraries that are unloaded, replaced, cut short or loaded by a relative name, and an executable that is deleted.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: echo 'int entry(void) { return 1; }' > first.c
// RUN: echo 'int entry(void) { return 2; }' > other.c
// RUN: %native_cc -g %s -o program %library
// RUN: %native_cc -g -shared first.c -o first && %native_cc -g -shared other.c -o other
// DEFINE: %{run} = cp first library.so && cp other replacement && ./program
// RUN: %{run} moved | FileCheck %s --check-prefix=NAMED
// RUN: %{run} unloaded | FileCheck %s --check-prefix=NAMED
// RUN: %{run} reloaded | FileCheck %s --check-prefix=RELOADED
// RUN: %{run} replaced | FileCheck %s --check-prefix=UNNAMED
// RUN: %{run} truncated | FileCheck %s --check-prefix=UNNAMED
// RUN: %{run} truncated-in-use | FileCheck %s --check-prefix=IN-USE
// NAMED: [entry] first.c:1 in library.so
// RELOADED: [entry] first.c:1 in library.so
// RELOADED: [entry] other.c:1 in library.so
// UNNAMED: [] :0 in library.so
// IN-USE: in library.so
//
// Without a build id, the kernel still knows that the file is another one.
// RUN: %native_cc -g -shared -Wl,--build-id=none first.c -o first
// RUN: %native_cc -g -shared -Wl,--build-id=none other.c -o other
// RUN: %{run} moved | FileCheck %s --check-prefix=NAMED
// RUN: %{run} replaced | FileCheck %s --check-prefix=UNNAMED
//
// RUN: /lib64/ld-linux-x86-64.so.2 ./program self | FileCheck %s --check-prefix=SELF
// RUN: ./program deleted | FileCheck %s --check-prefix=SELF
// SELF: [main] modules.c:{{[1-9][0-9]}} in program{{$}}
#include <dlfcn.h>

#include "Inputs/print_frames.h"

static void ignore_variable(const struct omnisan_variable* variable, void* unused) {}

int main(int count, char** arguments) {
  const char* mode = arguments[1];
  if (strcmp(mode, "self") == 0 || (strcmp(mode, "deleted") == 0 && unlink(arguments[0]) == 0)) {
    print_code(main);
    return 0;
  }

  void* library = dlopen("./library.so", RTLD_NOW);
  const void* entry = dlsym(library, "entry");
  if (strcmp(mode, "moved") == 0) {
    if (chdir("/") != 0) return 1;
  } else if (strcmp(mode, "replaced") == 0) {
    rename("replacement", "library.so");
  } else if (strcmp(mode, "reloaded") == 0) {
    print_code(entry);
    dlclose(library);
    rename("replacement", "library.so");
    entry = dlsym(dlopen("./library.so", RTLD_NOW), "entry");
  } else {
    // Asking for a variable opens the file and reads little of it.
    if (strcmp(mode, "truncated-in-use") == 0) omnisan_symbolize_data((uintptr_t)entry, ignore_variable, NULL);
    omnisan_remember_modules();
    dlclose(library);
    if (strcmp(mode, "unloaded") != 0 && truncate("library.so", 100) != 0) return 1;
  }
  print_code(entry);
  return 0;
}
