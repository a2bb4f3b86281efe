// expect: clean
// A collector scans the machine stack as it would under ASan, and finds a root in a variable, and one in an alloca.
#include <alloca.h>
#include <sanitizer/asan_interface.h>

static char objects[2];
static void** stack_end;
static volatile int slot_count = 5;

__attribute__((no_sanitize("address"))) static int roots_in(void** begin, void** end) {
  int found = 0;
  for (void** word = begin; word < end; ++word) {
    if (*word == &objects[0]) found |= 1;
    if (*word == &objects[1]) found |= 2;
  }
  return found;
}

__attribute__((noinline, no_sanitize("address"))) static int scan(void) {
  void** stack_begin = __builtin_frame_address(0);
  int found = 0;
  for (void** word = stack_begin; word < stack_end; ++word) {
    void* begin = 0;
    void* end = 0;
    void** place = __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), *word, &begin, &end);
    if (place >= stack_begin && place <= stack_end) found |= roots_in(begin, end);
  }
  return found;
}

__attribute__((noinline)) static int collect(void) {
  __builtin_unwind_init();
  const volatile int found = scan();
  return found;
}

__attribute__((noinline)) static void set(void* volatile* root, void* object) { *root = object; }

__attribute__((noinline)) static int work(void) {
  void* volatile partly_set[4];
  void* volatile* slots = alloca(slot_count * sizeof(void*));
  set(&partly_set[2], &objects[0]);
  set(&slots[3], &objects[1]);
  const int found = collect();
  set(&slots[3], partly_set[2]);
  return found;
}

int main(void) {
  stack_end = __builtin_frame_address(0);
  return work() != 3;
}
