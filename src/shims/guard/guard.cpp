// A library that the runtime depends on, and that ends the process with advice if the runtime comes in by dlopen.
//
// The runtime cannot do that itself: the loader gives up on its thread-local storage before any of its code has run.
// But a dependency is relocated earlier, and the resolver of an indirect function runs during relocation.
#include <unistd.h>

#include "abi/load_advice.h"
#include "base/system_call.h"

namespace omnisan {
namespace {

void nothing() {}

// At the start of a process, the C library sets `environ` only after all relocation.
extern "C" void (*omnisan_check_time_of_loading())() {
  if (environ == nullptr) return nothing;
  for (const std::string_view text :
       {std::string_view("OmniSanitizer: ", 15), kLoadAdvice, std::string_view("\n", 1)}) {
    kernel::write(STDERR_FILENO, text.data(), text.size());
  }
  exit_process(1);
}

}  // namespace

__attribute__((ifunc("omnisan_check_time_of_loading"), visibility("hidden"))) void checked();

// Calls through the procedure linkage table are relocated last, and so after `environ`.
__attribute__((used, retain)) static void refer_to_check() { checked(); }

}  // namespace omnisan
