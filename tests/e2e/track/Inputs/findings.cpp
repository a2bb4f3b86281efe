// Two mistakes that the sanitizer finds only if it sees who calls the allocator, and by which function.
#include <cstdlib>

int main() {
  int* volatile fresh = static_cast<int*>(std::malloc(sizeof(int)));
  if (*fresh == 7) std::abort();
  std::free(fresh);
  int* volatile made = new int(1);
  std::free(made);
}
