// Every replaceable form of new and delete.
//
// The standard has the other forms call the plain ones. If the program has replaced any, ours do just that and the
// plain ones use malloc and free, since a block may then well be made by one family and released by another.
#include <cstdlib>
#include <new>

#include "base/fatal.h"
#include "base/own_code.h"
#include "entry/interpose.h"
#include "entry/llvm_api/allocation_hooks.h"
#include "entry/tracking.h"
#include "lifetime/allocation.h"

// Weak, since a C program has no C++ library.
extern "C" __attribute__((weak, visibility("default"))) void _ZSt17__throw_bad_allocv();
extern "C" __attribute__((weak, visibility("default"))) std::new_handler _ZSt15get_new_handlerv();

namespace omnisan {
namespace {

using std::align_val_t;
using std::nothrow_t;

template <typename Function>
Function* cxx_function(Function* linked, const char* name) {
  return linked != nullptr ? linked : reinterpret_cast<Function*>(find_in_cxx_libraries(name));
}

bool find_replacements() {
  const uptr forms[] = {
      address_of<void*(usize)>(::operator new),
      address_of<void*(usize)>(::operator new[]),
      address_of<void*(usize, align_val_t)>(::operator new),
      address_of<void*(usize, align_val_t)>(::operator new[]),
      address_of<void*(usize, const nothrow_t&) noexcept>(::operator new),
      address_of<void*(usize, const nothrow_t&) noexcept>(::operator new[]),
      address_of<void(void*) noexcept>(::operator delete),
      address_of<void(void*) noexcept>(::operator delete[]),
      address_of<void(void*, usize) noexcept>(::operator delete),
      address_of<void(void*, usize) noexcept>(::operator delete[]),
      address_of<void(void*, align_val_t) noexcept>(::operator delete),
      address_of<void(void*, align_val_t) noexcept>(::operator delete[]),
      address_of(&std::malloc),
  };
  return !std::ranges::all_of(forms, leads_to_runtime);
}

OMNISAN_INLINE bool are_replaced() {
  enum Answer : u8 { kUnknown, kNo, kYes };
  static constinit std::atomic<Answer> answer{kUnknown};
  if (answer.load(std::memory_order_relaxed) == kNo) [[likely]]
    return false;
  if (answer.load(std::memory_order_relaxed) == kUnknown) answer = find_replacements() ? kYes : kNo;
  return answer.load(std::memory_order_relaxed) == kYes;
}

// One of the forms: the program's arguments, and zero or kNoSize for those that it does not have.
struct Form {
  Family family;
  usize size = Release::kNoSize;
  align_val_t alignment{};
};

OMNISAN_INLINE void* try_new(Caller caller, const Form& form) {
  const uptr block =
      allocate_tracked(InRuntime().thread, caller, {form.size, form.family, static_cast<usize>(form.alignment)});
  return after_allocation(block, form.size);
}

void* try_malloc(const Form& form) {
  const usize size = std::max<usize>(form.size, 1);
  const auto alignment = static_cast<usize>(form.alignment);
  return alignment == 0 ? std::malloc(size) : std::aligned_alloc(alignment, std::max(size, round_up(size, alignment)));
}

void* forward_new(const Form& form, Family family) {
  if (family == Family::kNew)
    return form.alignment == align_val_t{} ? ::operator new(form.size) : ::operator new(form.size, form.alignment);
  return form.alignment == align_val_t{} ? ::operator new[](form.size) : ::operator new[](form.size, form.alignment);
}

OMNISAN_NOINLINE void* new_slowly(Caller caller, const Form& form) {
  if (are_replaced() && form.family == Family::kNewArray) return forward_new(form, Family::kNew);
  for (;;) {
    if (void* block = are_replaced() ? try_malloc(form) : try_new(caller, form)) return block;
    const auto get_handler = cxx_function(_ZSt15get_new_handlerv, "_ZSt15get_new_handlerv");
    const std::new_handler handler = get_handler != nullptr ? get_handler() : nullptr;
    if (handler == nullptr) break;
    handler();
  }
  if (const auto throw_bad_alloc = cxx_function(_ZSt17__throw_bad_allocv, "_ZSt17__throw_bad_allocv"))
    throw_bad_alloc();
  fatal("operator new has no memory, and no C++ library is loaded that could throw std::bad_alloc");
}

OMNISAN_INLINE void* new_or_throw(Caller caller, const Form& form) {
  void* block = are_replaced() ? nullptr : try_new(caller, form);
  return block != nullptr ? block : new_slowly(caller, form);
}

// The runtime cannot catch. The C++ library's own form, named `symbol`, calls the throwing one and does.
OMNISAN_INLINE void* new_or_null(Caller caller, const Form& form, const char* symbol) {
  if (void* block = are_replaced() ? nullptr : try_new(caller, form)) return block;
  void* library_form = find_in_cxx_libraries(symbol);
  if (library_form == nullptr) return are_replaced() ? forward_new(form, form.family) : nullptr;
  const nothrow_t tag{};
  if (form.alignment == align_val_t{})
    return reinterpret_cast<void* (*)(usize, const nothrow_t&)>(library_form)(form.size, tag);
  return reinterpret_cast<void* (*)(usize, align_val_t, const nothrow_t&)>(library_form)(form.size, form.alignment,
                                                                                         tag);
}

// No conditional expression here: clang 19 would make both of its calls of operator delete.
void forward_delete(void* block, const Form& form, bool is_plain) {
  if (is_plain && form.family == Family::kNew) return std::free(block);
  const bool to_single = is_plain || form.family == Family::kNew;
  if (form.alignment == align_val_t{}) {
    if (to_single) return ::operator delete(block);
    return ::operator delete[](block);
  }
  if (to_single) return ::operator delete(block, form.alignment);
  ::operator delete[](block, form.alignment);
}

// A plain form is one without a size and without nothrow.
OMNISAN_INLINE void delete_for(Caller caller, void* block, const Form& form, bool is_plain = false) {
  if (are_replaced()) [[unlikely]]
    return forward_delete(block, form, is_plain);
  if (block == nullptr || !before_release(block)) return;
  const InRuntime inside;
  const char* function = form.family == Family::kNew ? "operator delete" : "operator delete[]";
  release_tracked(inside.thread, caller, address_of(block),
                  {function, form.family, form.size, static_cast<usize>(form.alignment)});
}

}  // namespace
}  // namespace omnisan

// NOLINTBEGIN(bugprone-macro-parentheses): `brackets` is part of a name
#define OMNISAN_OPERATORS(brackets, family, letter)                                                                   \
  OMNISAN_VISIBLE void* operator new brackets(size_t size) { return new_or_throw(OMNISAN_CALLER(), {family, size}); } \
  OMNISAN_VISIBLE void* operator new brackets(size_t size, std::align_val_t alignment) {                              \
    return new_or_throw(OMNISAN_CALLER(), {family, size, alignment});                                                 \
  }                                                                                                                   \
  OMNISAN_VISIBLE void* operator new brackets(size_t size, const std::nothrow_t&) noexcept {                          \
    return new_or_null(OMNISAN_CALLER(), {family, size}, "_Zn" letter "mRKSt9nothrow_t");                             \
  }                                                                                                                   \
  OMNISAN_VISIBLE void* operator new brackets(size_t size, std::align_val_t alignment,                                \
                                              const std::nothrow_t&) noexcept {                                       \
    return new_or_null(OMNISAN_CALLER(), {family, size, alignment}, "_Zn" letter "mSt11align_val_tRKSt9nothrow_t");   \
  }                                                                                                                   \
  OMNISAN_VISIBLE void operator delete brackets(void* block) noexcept {                                               \
    delete_for(OMNISAN_CALLER(), block, {family}, true);                                                              \
  }                                                                                                                   \
  OMNISAN_VISIBLE void operator delete brackets(void* block, std::align_val_t alignment) noexcept {                   \
    delete_for(OMNISAN_CALLER(), block, {family, Release::kNoSize, alignment}, true);                                 \
  }                                                                                                                   \
  OMNISAN_VISIBLE void operator delete brackets(void* block, size_t size) noexcept {                                  \
    delete_for(OMNISAN_CALLER(), block, {family, size});                                                              \
  }                                                                                                                   \
  OMNISAN_VISIBLE void operator delete brackets(void* block, size_t size, std::align_val_t alignment) noexcept {      \
    delete_for(OMNISAN_CALLER(), block, {family, size, alignment});                                                   \
  }                                                                                                                   \
  OMNISAN_VISIBLE void operator delete brackets(void* block, const std::nothrow_t&) noexcept {                        \
    delete_for(OMNISAN_CALLER(), block, {family});                                                                    \
  }                                                                                                                   \
  OMNISAN_VISIBLE void operator delete brackets(void* block, std::align_val_t alignment,                              \
                                                const std::nothrow_t&) noexcept {                                     \
    delete_for(OMNISAN_CALLER(), block, {family, Release::kNoSize, alignment});                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define OMNISAN_VISIBLE __attribute__((visibility("default")))

using omnisan::delete_for, omnisan::Family, omnisan::new_or_null, omnisan::new_or_throw, omnisan::Release;

OMNISAN_OPERATORS(, Family::kNew, "w")
OMNISAN_OPERATORS([], Family::kNewArray, "a")
