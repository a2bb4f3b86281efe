// Each heap error with its history, and every allocation function as it behaves natively.
// RUN: %cxx -O1 -std=c++17 -fsized-deallocation -w %s -o %t
// RUN: %t forms
// RUN: %status 66 %t errors 2>&1 | FileCheck %s --implicit-check-not=SUMMARY
// RUN: env OMNISAN_OPTIONS=quarantine_size_mb=0 %status 66 %t reused 2>&1 | FileCheck %s --check-prefix=REUSED
// RUN: env OMNISAN_OPTIONS=quarantine_size_mb=0:heap_history_size=0 %status 66 %t reused 2>&1 | FileCheck %s --check-prefix=FORGOTTEN
// RUN: %cxx -O1 -std=c++17 -fsized-deallocation -w -DREPLACED %s -o %t
// RUN: %t forms
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <initializer_list>
#include <new>

#define KEEP __attribute__((noinline))

static volatile int sink;
static volatile size_t impossible = SIZE_MAX / 2;

template <typename T>
KEEP T* opaque(T* pointer) {
  asm volatile("" : "+r"(pointer));
  return pointer;
}

#ifdef REPLACED
// The other forms must come through these two.
static volatile int replaced_blocks;
void* operator new(size_t size) {
  void* block = malloc(size);
  if (block == nullptr && std::get_new_handler() != nullptr) std::get_new_handler()();
  if (block == nullptr) throw std::bad_alloc();
  return replaced_blocks = replaced_blocks + 1, block;
}
void operator delete(void* block) noexcept { replaced_blocks = replaced_blocks - 1, free(block); }
#endif

static void expect(bool holds) {
  if (!holds) abort();
}

static void use_and_free(void* block, size_t size, size_t alignment) {
  expect(reinterpret_cast<uintptr_t>(block) % alignment == 0 && malloc_usable_size(block) >= size);
  free(memset(opaque(block), 1, size));
}

static void use_every_form() {
  for (const size_t size : {0, 1, 100, 5000, 3 << 20}) {
    void* aligned = nullptr;
    expect(posix_memalign(&aligned, 256, size) == 0);
    use_and_free(aligned, size, 256);
    use_and_free(aligned_alloc(64, size), size, 64);
    use_and_free(memalign(1 << 22, size), size, 1 << 22);
    use_and_free(valloc(size), size, 4096);
    use_and_free(pvalloc(size), (size + 4095) / 4096 * 4096, 4096);
    use_and_free(reallocarray(calloc(1, size), 2, size + 1), 2 * size + 2, 16);
  }
  struct alignas(128) Aligned {
    char bytes[128];
  };
  delete opaque(new int);
  delete[] opaque(new int[3]);
  delete opaque(new (std::nothrow) int);
  delete[] opaque(new (std::nothrow) Aligned[2]);
  delete opaque(new Aligned);
  char* array = opaque(new char[5]);
#ifdef REPLACED
  expect(replaced_blocks == 1);
#endif
  delete[] array;

  expect(opaque(new (std::nothrow) char[impossible]) == nullptr);
  std::set_new_handler([] { sink = 1, std::set_new_handler(nullptr); });
  try {
    opaque(new char[impossible]);
    abort();
  } catch (const std::bad_alloc&) {
    expect(sink == 1);
  }
}

KEEP char* make(size_t size) { return opaque(static_cast<char*>(malloc(size))); }
KEEP void drop(void* block) { free(block), sink = 0; }

// CHECK: Write of size 1 at
// CHECK: 0 bytes after the 13-byte heap block
// CHECK: in make(
// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow {{.*}}heap.cpp:[[@LINE+3]] in write_past_end
KEEP void write_past_end() {
  char* block = make(13);
  for (int index = 0; index < 20; ++index) opaque(block)[index] = 1;
  drop(block);
}

// The value that a bad read gets is not also uninitialised.
// CHECK: 8 bytes inside the 24-byte heap block
// CHECK: freed by main thread
// CHECK: in drop(
// CHECK: SUMMARY: OmniSanitizer: heap-use-after-free {{.*}} in read_freed
// CHECK: SUMMARY: OmniSanitizer: heap-use-after-free {{.*}} in read_freed
KEEP void read_freed(size_t size) {
  char* block = make(size);
  drop(block);
  if (block[8] == 1) sink = 1;
}

// Following a pointer out of a freed block, into another, is still one bug.
// CHECK: SUMMARY: OmniSanitizer: heap-use-after-free {{.*}} in read_through_freed
KEEP void read_through_freed() {
  auto** owner = reinterpret_cast<char**>(make(8));
  *owner = make(8);
  drop(*owner);
  drop(owner);
  sink = **owner;
}

KEEP void read_freed_huge() {
  char* block = opaque(static_cast<char*>(malloc(100 << 20)));
  drop(block);
  sink = block[50 << 20];
}

// CHECK: SUMMARY: OmniSanitizer: double-free
// CHECK: SUMMARY: OmniSanitizer: bad-free
// CHECK: Call of operator delete on
// CHECK: allocated with operator new[]
// CHECK: SUMMARY: OmniSanitizer: alloc-dealloc-mismatch
KEEP void release_wrongly() {
  char* block = make(8);
  free(opaque(block));
  free(opaque(block));
  free(opaque(const_cast<int*>(&sink)));
  struct Counted {
    ~Counted() { sink = 1; }
  };
  delete opaque(new Counted[3]);
}

// REUSED: Earlier, the address belonged to the 40-byte heap block
// REUSED: in first_owner
// FORGOTTEN-NOT: first_owner
// FORGOTTEN: SUMMARY: OmniSanitizer: heap-use-after-free
KEEP char* first_owner() {
  char* block = make(40);
  drop(block);
  return opaque(block);
}

int main(int, char** argv) {
  if (strcmp(argv[1], "forms") == 0) use_every_form();
  if (strcmp(argv[1], "errors") == 0)
    write_past_end(), read_freed(24), read_freed_huge(), read_through_freed(), release_wrongly();
  if (strcmp(argv[1], "reused") == 0) {
    const char* stale = first_owner();
    drop(make(40));
    sink = stale[3];
  }
}
