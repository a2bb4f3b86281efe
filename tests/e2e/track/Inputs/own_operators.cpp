// Replaces two operators, and relies on the C++ library's others to call them.
#include <cstddef>

alignas(16) static char arena[4096];
static std::size_t used;
static volatile int deleted;

void* operator new(std::size_t size) { return arena + (used += size) - size; }
void operator delete(void* /*block*/) noexcept { deleted = deleted + 1; }

int main() {
  char* volatile block = new char[16];
  const bool in_arena = block == arena;
  delete[] block;
  return in_arena && deleted == 1 ? 0 : 1;
}
