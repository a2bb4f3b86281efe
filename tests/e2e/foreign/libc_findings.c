// What a library function reads and writes for its caller gets the address, race and uninitialised checks.
// RUN: %cc -O0 -w -fno-builtin %s -o %t && %status 66 %t 2>%t.log
// RUN: grep SUMMARY %t.log | FileCheck %s --implicit-check-not=SUMMARY
// RUN: FileCheck %s --check-prefix=NAME < %t.log
// NAME: by strlen
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

static char out[64];
static void* kept[32];
static int kept_count;

static char* block(size_t size, const char* start) {
  return kept[kept_count++] = memcpy(malloc(size), start, strlen(start));
}

static char* freed(void) {
  char* text = strdup("gone");
  free(text);
  return text;
}

// CHECK: SUMMARY: OmniSanitizer: use-of-uninitialized-value {{.*}} in unfinished_string
static void unfinished_string(void) { strlen(block(9, "abc")); }

// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow {{.*}} in unterminated_number
static void unterminated_number(void) { atoi(block(3, "123")); }

// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow {{.*}} in long_copy
static void long_copy(void) { strcpy(block(4, ""), "four"); }

// CHECK: SUMMARY: OmniSanitizer: stack-buffer-overflow {{.*}} in long_wide_copy
static void long_wide_copy(void) {
  wchar_t text[2];
  wcscpy(text, L"ab");
}

// CHECK: SUMMARY: OmniSanitizer: memcpy-param-overlap {{.*}} in overlapping_copy
static void overlapping_copy(void) { strcpy(strcpy(out, "abc"), out + 1); }

// CHECK: SUMMARY: OmniSanitizer: use-of-uninitialized-value {{.*}} in unset_comparison
static void unset_comparison(void) { memcmp(block(4, "abc"), "abcd", 4); }

// CHECK: SUMMARY: OmniSanitizer: heap-use-after-free {{.*}} in freed_argument
static void freed_argument(void) { snprintf(out, sizeof out, "%*d %f %s", 2, 1, 2.0, freed()); }

// CHECK: SUMMARY: OmniSanitizer: heap-use-after-free {{.*}} in freed_in_list
static void freed_in_list(const char* format, ...) {
  va_list list;
  va_start(list, format);
  vsnprintf(out, sizeof out, format, list);
  va_end(list);
}

// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow {{.*}} in long_scan
static void long_scan(void) { sscanf("1", "%ld", block(4, "")); }

// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow {{.*}} in long_read
static void long_read(void) { read(open("/dev/zero", O_RDONLY), block(4, ""), 5); }

// CHECK: SUMMARY: OmniSanitizer: use-of-uninitialized-value {{.*}} in unset_vector
static void unset_vector(void) {
  writev(open("/dev/null", O_WRONLY), (struct iovec[]){{out, 1}, {block(8, "abc"), 8}}, 2);
}

static atomic_int has_printed;
static char message[16];

static void* print_message(void* unused) {
  sprintf(message, "%d", 7);
  atomic_store_explicit(&has_printed, 1, memory_order_relaxed);
  return unused;
}

// CHECK: SUMMARY: OmniSanitizer: data-race {{.*}} in racing_search
static void racing_search(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, print_message, NULL);
  while (!atomic_load_explicit(&has_printed, memory_order_relaxed)) sched_yield();
  strchr(message, 'x');
  pthread_join(thread, NULL);
}

int main(void) {
  unfinished_string();
  unterminated_number();
  long_copy();
  long_wide_copy();
  overlapping_copy();
  unset_comparison();
  freed_argument();
  freed_in_list("%Lf %f %s", 1.0L, 2.0, freed());
  long_scan();
  long_read();
  unset_vector();
  racing_search();
}
