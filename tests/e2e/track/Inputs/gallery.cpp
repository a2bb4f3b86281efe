// A program whose allocations are known to the byte, under names that differ only in their types. Each letter that it
// reads is one step, after which it prints its process id.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define NOINLINE __attribute__((noinline))

constexpr size_t kMiB = size_t{1} << 20;

struct Image {
  char pixels[1024];
};

std::vector<Image> images;
std::vector<int> ids;
void* volatile kept;
void* volatile held;

NOINLINE void load(int mebibytes) { kept = std::malloc(mebibytes * kMiB); }
NOINLINE void load(const char* mebibytes) { kept = std::malloc(std::strlen(mebibytes) * kMiB); }

NOINLINE void fill() {
  ids.resize(kMiB / sizeof(int));
  images.resize(40 * kMiB / sizeof(Image));
  load(2);
  load("...");
}

NOINLINE void hold(size_t size) { held = std::memset(std::malloc(size), 1, size); }

NOINLINE void reserve() {
  held = mmap(nullptr, 65536 * kMiB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

int main() {
  for (char step = ' '; step != 'q';) {
    switch (step) {
      case 'f': fill(); break;
      case 'd': images = std::vector<Image>(); break;
      case 'g': hold(41 * kMiB); break;
      case 'h': hold(100 * kMiB); break;
      case 'r': std::free(held); break;
      case 'v': reserve(); break;
      case 'o': mprotect(held, 8 * kMiB, PROT_READ | PROT_WRITE); break;
      default: break;
    }
    char text[16];
    if (write(STDOUT_FILENO, text, std::snprintf(text, sizeof text, "%d\n", getpid())) < 0) return 1;
    if (read(STDIN_FILENO, &step, 1) != 1) return 1;
  }
}
