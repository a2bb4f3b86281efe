// A small program for the symbolizer to read. It includes nothing, so that it compiles at once.
#pragma once

namespace shapes {

extern volatile int sink;

template <typename T>
struct Box {
  T width;
  T height;

  __attribute__((always_inline)) T area() const {
    sink = 1;
    return width * height;
  }

  // Both units have a copy, of which the linker keeps one.
  __attribute__((noinline)) T perimeter() const { return 2 * (width + height) + sink; }
};

__attribute__((always_inline)) inline int total_area(const Box<int>* boxes, int count) {
  int total = 0;
  for (int index = 0; index < count; ++index) {
    if (__builtin_expect(boxes[index].width < 0, 0)) __builtin_trap();
    total += boxes[index].area();
  }
  return total;
}

int measure(const Box<int>* boxes, int count);

}  // namespace shapes
