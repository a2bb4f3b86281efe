#include "shapes.h"

namespace shapes {

volatile int sink;

namespace {
__attribute__((noinline)) int scaled(int value) { return value * sink; }
}  // namespace

int measure(const Box<int>* boxes, int count) {
  const auto doubled = [&](int value) { return scaled(value) + boxes[0].perimeter(); };
  return doubled(total_area(boxes, count));
}

}  // namespace shapes
