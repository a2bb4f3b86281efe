#include "shapes.h"

shapes::Box<int> boxes[4] = {{1, 2}, {3, 4}};

int main(int count, char**) {
  static volatile int calls;
  calls = calls + 1;
  if (count > 2) return shapes::total_area(boxes, count) + boxes[1].perimeter();
  return shapes::measure(boxes, count) + shapes::total_area(boxes + 1, count);
}
