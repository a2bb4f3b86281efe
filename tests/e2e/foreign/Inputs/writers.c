// Foreign code that writes memory without calling anything that the runtime sees.
#include <stddef.h>

struct Pair {
  long first, second;
};

void copy_bytes(volatile unsigned char* base, size_t offset, const unsigned char* from, size_t size) {
  for (size_t index = 0; index < size; ++index) base[offset + index] = from[index];
}

void copy_in_assembly(void* to, const void* from, size_t size) {
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

// Hands out memory of its own frame, and values in registers, on the stack and as variadic arguments.
int call_back(int (*callback)(const int*, struct Pair, ...)) {
  int numbers[256];
  for (int index = 0; index < 256; ++index) numbers[index] = index;
  return callback(numbers, (struct Pair){1, 2}, 3, 4, 5, 6, 7);
}
