// Defining a function in place of the C library's, and calling the one that it hides.
#pragma once

#include "entry/in_runtime.h"
#include "platform/x86_64/processor.h"

namespace omnisan {

// One hidden function. All lie in one section, and are looked up at start, since dlsym is not safe in a signal
// handler or while another thread loads a library.
struct Hidden {
  // Null if no library has it.
  OMNISAN_INLINE void* find() {
    void* known = address.load(std::memory_order_relaxed);
    return known != nullptr ? known : look_up();
  }

  void* look_up();

  const char* name;
  std::atomic<void*> address{nullptr};
};

void look_up_hidden_functions();

// A symbol of the C++ library or its unwinder, even if only a plugin has loaded those. Null if there is none.
void* find_in_cxx_libraries(const char* name);

}  // namespace omnisan

// Starts the definition of `name`. Its C++ name is another, so that the C library's declaration does not matter. A
// program that defines `name` itself reaches ours by the name that LLVM's sanitizers give to theirs.
#define OMNISAN_DEFINE(Result, name, ...)                                                \
  OMNISAN_EXPORT Result __interceptor_##name(__VA_ARGS__) __attribute__((alias(#name))); \
  OMNISAN_EXPORT Result own_##name(__VA_ARGS__) OMNISAN_SYMBOL(#name);                   \
  Result own_##name(__VA_ARGS__)

// The same for a function whose body calls OMNISAN_REAL(name).
#define OMNISAN_INTERPOSE(Result, name, ...)                                                                        \
  __attribute__((section("omnisan_hidden"), used, retain)) static constinit ::omnisan::Hidden hidden_##name{#name}; \
  OMNISAN_DEFINE(Result, name, __VA_ARGS__)

#define OMNISAN_REAL(name) reinterpret_cast<decltype(&own_##name)>(hidden_##name.find())

// Who called this function, which the runtime defines for the program. Its own frame is the top of the stack.
#define OMNISAN_CALLER() \
  (::omnisan::current_thread(), ::omnisan::Caller::of(::omnisan::code_here(), OMNISAN_RETURN_ADDRESS()))
