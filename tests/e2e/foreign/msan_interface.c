// The functions of <sanitizer/msan_interface.h>.
// RUN: %cc -O0 %s -o %t && %status 66 %t 2>&1 | FileCheck %s --implicit-check-not=SUMMARY
#include <assert.h>
#include <sanitizer/msan_interface.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static volatile int sink;

static void say_goodbye(void) { fputs("goodbye\n", stderr); }

int main(void) {
  char text[8] = "abc", copy[8] = "";
  assert(__msan_test_shadow(text, 8) == -1);
  __msan_poison(text + 2, 6);
  assert(__msan_test_shadow(text, 8) == 2);
  __msan_copy_shadow(copy, text, 8);
  assert(__msan_test_shadow(copy, 8) == 2 && __msan_get_origin(copy + 4) == __msan_get_origin(text + 4));
  __msan_unpoison_string(text);
  __msan_partial_poison(text + 6, (char[]){0x0f, 0}, 2);
  // CHECK: 00 00 00 00 ff ff 0f 00
  __msan_dump_shadow(text, 8);

  const unsigned origin = __msan_get_origin(text + 4);
  copy[0] = text[4];
  assert(__msan_origin_is_descendant_or_same(__msan_get_origin(copy), origin));
  assert(!__msan_origin_is_descendant_or_same(origin, __msan_get_origin(copy)));
  __msan_set_origin(copy, 4, origin);
  __msan_set_expect_umr(1);
  if (copy[0]) sink = 1;
  __msan_set_expect_umr(0);
  assert(__msan_get_umr_origin() == origin);

  __msan_scoped_disable_interceptor_checks();
  sink = (int)write(-1, text, 8);
  __msan_scoped_enable_interceptor_checks();

  const void* bottom;
  size_t size;
  __msan_start_switch_fiber(copy, sizeof copy);
  __msan_finish_switch_fiber(&bottom, &size);
  assert((size_t)((char*)__builtin_frame_address(0) - (const char*)bottom) < size);

  __msan_set_death_callback(say_goodbye);
  __msan_set_keep_going(0);
  // CHECK: SUMMARY: OmniSanitizer: use-of-uninitialized-value {{.*}}msan_interface.c:[[@LINE+1]]
  __msan_check_mem_is_initialized(text, 8);
  // CHECK: goodbye
  return (int)write(-1, copy, 8);
}
