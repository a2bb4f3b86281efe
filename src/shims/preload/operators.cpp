// operator new and operator delete, so that they reach malloc and free whatever the allocator.
#include <algorithm>
#include <cstdlib>
#include <new>

#include "base/fatal.h"
#include "shims/preload/heap.h"

namespace omnisan::preload {
namespace {

// Whether ours pass each call on to the operators that they hide. If a program has replaced some and not others, only
// that keeps its meaning. Otherwise ours go to the allocator themselves: that is quicker, an allocator's own operators
// would bypass malloc, and a C program has none when it starts.
constinit bool passes_on = false;

class Operator {
 public:
  constexpr explicit Operator(const char* name) : name_(name) {}

  // False if the program has replaced it.
  bool find() {
    hidden_ = dlsym(RTLD_NEXT, name_);
    if (!is_own(dlsym(RTLD_DEFAULT, name_))) return false;
    if (hidden_ == nullptr || process.allocator.contains(address_of(hidden_))) return true;
    const std::string_view module = track::base_name(track::LoadedModule::at(address_of(hidden_))->map->l_name);
    return module.starts_with("libstdc++.so") || module.starts_with("libc++");
  }

  // Null if ours is to do the work.
  template <typename Function>
  OMNISAN_INLINE Function* pass_to() const {
    tracker();
    return passes_on ? reinterpret_cast<Function*>(hidden_) : nullptr;
  }

  // When memory runs out, only a C++ library can call the new-handler and throw.
  template <typename Function>
  Function* last_resort(uptr caller) const {
    void* found = hidden_;
    if (const auto module = track::LoadedModule::at(caller); found == nullptr && module) {
      if (void* handle = dlopen(module->map->l_name, RTLD_LAZY | RTLD_NOLOAD)) found = dlsym(handle, name_);
    }
    if (found == nullptr || is_own(found))
      fatal("operator new is out of memory, and no C++ library is there to say so");
    return reinterpret_cast<Function*>(found);
  }

 private:
  static bool is_own(void* code) {
    return track::LoadedModule::at(address_of(&process))->range().contains(address_of(code));
  }

  const char* name_;
  void* hidden_ = nullptr;
};

using Alignment = std::align_val_t;
using NoThrow = const std::nothrow_t&;

OMNISAN_INLINE void* allocate_for_new(usize size, NoThrow /*tag*/ = std::nothrow_t()) {
  return process.heap_is_seen ? allocate(size, [=] { return next.malloc(size); }) : malloc(size);
}

OMNISAN_INLINE void* allocate_for_new(usize size, Alignment alignment, NoThrow /*tag*/ = std::nothrow_t()) {
  void* block = nullptr;
  return posix_memalign(&block, std::max(static_cast<usize>(alignment), sizeof block), size) == 0 ? block : nullptr;
}

// X(mangled name, parameters, arguments)
#define OMNISAN_NEW_OPERATORS(X)                                                                  \
  X(_Znwm, (usize size), (size))                                                                  \
  X(_Znam, (usize size), (size))                                                                  \
  X(_ZnwmRKSt9nothrow_t, (usize size, NoThrow tag), (size, tag))                                  \
  X(_ZnamRKSt9nothrow_t, (usize size, NoThrow tag), (size, tag))                                  \
  X(_ZnwmSt11align_val_t, (usize size, Alignment to), (size, to))                                 \
  X(_ZnamSt11align_val_t, (usize size, Alignment to), (size, to))                                 \
  X(_ZnwmSt11align_val_tRKSt9nothrow_t, (usize size, Alignment to, NoThrow tag), (size, to, tag)) \
  X(_ZnamSt11align_val_tRKSt9nothrow_t, (usize size, Alignment to, NoThrow tag), (size, to, tag))

#define OMNISAN_DELETE_OPERATORS(X)                                                                  \
  X(_ZdlPv, (void* block), (block))                                                                  \
  X(_ZdaPv, (void* block), (block))                                                                  \
  X(_ZdlPvm, (void* block, usize size), (block, size))                                               \
  X(_ZdaPvm, (void* block, usize size), (block, size))                                               \
  X(_ZdlPvRKSt9nothrow_t, (void* block, NoThrow tag), (block, tag))                                  \
  X(_ZdaPvRKSt9nothrow_t, (void* block, NoThrow tag), (block, tag))                                  \
  X(_ZdlPvSt11align_val_t, (void* block, Alignment to), (block, to))                                 \
  X(_ZdaPvSt11align_val_t, (void* block, Alignment to), (block, to))                                 \
  X(_ZdlPvmSt11align_val_t, (void* block, usize size, Alignment to), (block, size, to))              \
  X(_ZdaPvmSt11align_val_t, (void* block, usize size, Alignment to), (block, size, to))              \
  X(_ZdlPvSt11align_val_tRKSt9nothrow_t, (void* block, Alignment to, NoThrow tag), (block, to, tag)) \
  X(_ZdaPvSt11align_val_tRKSt9nothrow_t, (void* block, Alignment to, NoThrow tag), (block, to, tag))

#define OMNISAN_DECLARE(name, parameters, arguments) constinit Operator hidden##name{#name};
OMNISAN_NEW_OPERATORS(OMNISAN_DECLARE)
OMNISAN_DELETE_OPERATORS(OMNISAN_DECLARE)

}  // namespace

void find_next_operators() {
#define OMNISAN_FIND(name, parameters, arguments) passes_on |= !hidden##name.find();
  passes_on = !process.heap_is_seen;
  OMNISAN_NEW_OPERATORS(OMNISAN_FIND)
  OMNISAN_DELETE_OPERATORS(OMNISAN_FIND)
  // A failed lookup leaves a message that the program must not find. The second call frees it.
  while (dlerror() != nullptr) {
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists in parentheses.
#define OMNISAN_DEFINE_NEW(name, parameters, arguments)                                     \
  OMNISAN_EXPORT void* name parameters {                                                    \
    if (auto* other = hidden##name.pass_to<void * parameters>()) return other arguments;    \
    if (void* block = allocate_for_new arguments) return block;                             \
    return hidden##name.last_resort<void * parameters>(OMNISAN_RETURN_ADDRESS()) arguments; \
  }
OMNISAN_NEW_OPERATORS(OMNISAN_DEFINE_NEW)

#define OMNISAN_DEFINE_DELETE(name, parameters, arguments)                             \
  OMNISAN_EXPORT void name parameters {                                                \
    if (auto* other = hidden##name.pass_to<void parameters>()) return other arguments; \
    process.heap_is_seen ? release(block) : free(block);                               \
  }
OMNISAN_DELETE_OPERATORS(OMNISAN_DEFINE_DELETE)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace omnisan::preload
