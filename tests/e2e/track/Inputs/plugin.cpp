// A C++ library for a C program to load. Built with -DMAKER=NAME -DSIZE=BYTES.
#include <omnisan/track.h>

#include <cstdint>
#include <cstdlib>
#include <new>

#ifndef MAKER
#define MAKER maker
#define SIZE 1
#endif

struct alignas(128) Wide {
  char bytes[128];
};

static void* volatile kept;

__attribute__((noinline)) static void MAKER() { kept = new char[SIZE]; }

static bool refuses_too_much() {
  OMNISAN_TAG_SCOPE("exceptions");
  const volatile std::size_t huge = SIZE_MAX / 4;
  try {
    kept = new char[huge];
    return false;
  } catch (const std::bad_alloc&) {
    return (kept = new (std::nothrow) char[huge]) == nullptr;
  }
}

extern "C" void* make() {
  {
    const omnisan::ScopedTag tag("passing");
    Wide* volatile wide = new Wide;
    if (reinterpret_cast<std::uintptr_t>(wide) % alignof(Wide) != 0) std::abort();
    delete wide;
  }
  if (!refuses_too_much()) std::abort();
  MAKER();
  return kept;
}
