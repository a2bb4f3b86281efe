// Prints frames through the stand-alone library, in ways that are safe in a signal handler.
#pragma once

#include <omnisan/symbolize.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static inline const char* last_part(const char* path) {
  const char* slash = strrchr(path, '/');
  return slash == NULL ? path : slash + 1;
}

static inline void print_frame(const struct omnisan_frame* frame, void* unused) {
  char line[512];
  const int size = snprintf(line, sizeof line, "[%.200s] %s:%u%s in %s\n", frame->function, last_part(frame->file),
                            frame->line, frame->inlined ? " inlined" : "", last_part(frame->module));
  if (write(STDOUT_FILENO, line, size) != size) _exit(3);
}

static inline void print_code(const void* code) { omnisan_symbolize_code((uintptr_t)code, print_frame, NULL); }

// Walks the stack twice, since the second walk takes its steps from a cache and must come out the same.
__attribute__((noinline)) static void print_stack(const void* context) {
  uintptr_t addresses[2][32];
  size_t counts[2];
  for (volatile int walk = 0; walk < 2; ++walk) counts[walk] = omnisan_unwind(context, addresses[walk], 32);
  if (counts[0] != counts[1] || memcmp(addresses[0], addresses[1], counts[0] * sizeof(uintptr_t)) != 0) _exit(4);
  for (size_t index = 0; index < counts[0]; ++index) print_code((char*)addresses[0][index] - 1);
}
