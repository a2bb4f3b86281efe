// One bug is told once, and an old baseline is judged by its stacks.
// RUN: %cc %s -o %t
// RUN: %status 66 %omnisan run --json %t.json -- %t 2>&1 | FileCheck %s --implicit-check-not=SUMMARY
// CHECK: 16384 bytes in 1024 blocks
// CHECK: SUMMARY: OmniSanitizer: memory-leak
// CHECK: omnisan: 1 finding
//
// RUN: sed '/"v2":/d; s/\("v1": "[0-9a-f]*"\),/\1/' %t.json > %t.old.json
// RUN: %omnisan run --baseline %t.old.json -- %t
// RUN: %status 66 %omnisan run --baseline %t.old.json -- %t more 2>&1 | FileCheck %s --check-prefix=MORE
// MORE: memory-leak 1 once.c:{{[0-9]+}} in xmalloc, from once.c:{{[0-9]+}} in serve
// MORE-NEXT: 1 new finding, 1 known
//
// Two bugs also stay two in a program without symbols.
// RUN: %cc -s %s -o %t.stripped && %status 66 %omnisan run --json %t.json -- %t.stripped
// RUN: %omnisan run --baseline %t.json -- %t.stripped
// RUN: %status 66 %omnisan run --baseline %t.json -- %t.stripped more
#include <stdlib.h>

static void* volatile held;

static void* xmalloc(size_t size) { return malloc(size); }

static void visit(int depth) {
  if (depth == 0) held = xmalloc(16);
  if (depth > 0) visit(depth - 1);
  if (depth > 0) visit(depth - 1);
}

static void serve(void) { held = xmalloc(100000); }

int main(int count, char** words) {
  (void)words;
  visit(10);
  if (count > 1) serve();
  held = NULL;
}
