// An object that an earlier release compiled asks for a rebuild.
// RUN: %native_cc -c %s -o %t.o && %cc %t.o -o %t
// RUN: %status 1 %t 2>&1 | FileCheck %s
// CHECK: an earlier omnisan compiled. Rebuild them.
void __omnisan_start_module_v2(unsigned flags);

__attribute__((constructor)) static void start(void) { __omnisan_start_module_v2(0); }

int main(void) { return 0; }
