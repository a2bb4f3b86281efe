// A name that is too new for the demangler is spelled from the scopes around the function.
// RUN: %native_cxx -std=c++20 -g %s -o %t
// RUN: %answers %t | FileCheck %s
// CHECK: outer::(anonymous namespace)::Holder<char>::accept<int>

template <typename T>
concept Small = sizeof(T) <= 4;

namespace outer {
namespace {

template <typename Held>
struct Holder {
  template <Small T>
  static int accept(T value) {
    return value;
  }
};

}  // namespace
}  // namespace outer

int main() { return outer::Holder<char>::accept(0); }
