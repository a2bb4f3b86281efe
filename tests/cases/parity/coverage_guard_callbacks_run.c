// expect: clean
// flags: -fsanitize=address -fsanitize-coverage=trace-pc-guard
// The program counts its own edges with coverage callbacks, and fails if none was counted.
#include <stdint.h>

static volatile int edges;

__attribute__((no_sanitize("coverage"))) void __sanitizer_cov_trace_pc_guard_init(uint32_t* guard, uint32_t* end) {
  while (guard < end) *guard++ = 1;
}

__attribute__((no_sanitize("coverage"))) void __sanitizer_cov_trace_pc_guard(uint32_t* guard) { edges++; }

int main(void) { return edges == 0; }
