#include "entry/interpose.h"

#include <dlfcn.h>

#include <cerrno>

extern "C" __attribute__((visibility("hidden"))) omnisan::Hidden __start_omnisan_hidden[], __stop_omnisan_hidden[];

namespace omnisan {
namespace {

// No C library function may be called here: this is how they are found.
bool is_condition_variable_function(const char* name) {
  const char* prefix = "pthread_cond_";
  while (*prefix != '\0' && *prefix == *name) {
    ++prefix;
    ++name;
  }
  return *prefix == '\0' && !(name[0] == 'c' && name[1] == 'l');
}

}  // namespace

void* Hidden::look_up() {
  const int saved_errno = errno;
  // Before glibc 2.36, dlsym gives the condition variables of 2002.
  void* found = is_condition_variable_function(name) ? dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2") : dlsym(RTLD_NEXT, name);
  if (found == nullptr) dlerror();
  address.store(found, std::memory_order_relaxed);
  errno = saved_errno;
  return found;
}

void look_up_hidden_functions() {
  for (Hidden* hidden = __start_omnisan_hidden; hidden != __stop_omnisan_hidden; ++hidden) hidden->find();
}

void* find_in_cxx_libraries(const char* name) {
  void* found = dlsym(RTLD_NEXT, name);
  for (const char* library : {"libstdc++.so.6", "libgcc_s.so.1", "libc++.so.1", "libunwind.so.1"}) {
    // The handle stays open, and keeps the library loaded for the address.
    void* handle = found == nullptr ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (handle != nullptr) found = dlsym(handle, name);
  }
  dlerror();
  return found;
}

}  // namespace omnisan
