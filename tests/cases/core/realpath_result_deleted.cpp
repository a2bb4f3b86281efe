// expect: alloc-dealloc-mismatch
// mentions: resolve_name forget_name
// The C library allocates the result of realpath with malloc, but it is put in a
// unique_ptr whose default deleter uses delete[].
#include <cstdlib>
#include <memory>

static volatile int sink;

__attribute__((noinline)) void resolve_name(std::unique_ptr<char[]>& name) {
  name.reset(realpath(".", nullptr));
  sink = 1;
}

__attribute__((noinline)) void forget_name(std::unique_ptr<char[]>& name) {
  name.reset();
  sink = 2;
}

int main() {
  std::unique_ptr<char[]> name;
  resolve_name(name);
  if (!name) return 2;
  forget_name(name);
  return 0;
}
