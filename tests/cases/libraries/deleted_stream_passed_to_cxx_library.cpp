// expect: heap-use-after-free
// mentions: main
// A stream that has been deleted is passed as `this` to a function of the prebuilt C++ library.
#include <cstdio>
#include <sstream>

int main() {
  auto* stream = new std::istringstream("12");
  std::istream& input = *stream;
  delete stream;
  std::printf("%d\n", input.peek());
}
