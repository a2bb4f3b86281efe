// Unloading a library. dlopen is left alone, since it searches the RUNPATH of the code that calls it.
#include <link.h>

#include "entry/interpose.h"
#include "shadow/memory_state.h"
#include "symbolize/symbolize.h"

namespace omnisan {
namespace {

// Calls `visit` with the pages of each loaded segment, outside the runtime and under the loader's lock.
void for_each_segment(FunctionRef<void(Range)> visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* module, usize /*size*/, void* visitor) {
        for (const Elf64_Phdr& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD) continue;
          const uptr begin = module->dlpi_addr + segment.p_vaddr;
          (*static_cast<FunctionRef<void(Range)>*>(visitor))(
              {round_down(begin, kPageSize), round_up(begin + segment.p_memsz, kPageSize)});
        }
        return 0;
      },
      &visit);
}

}  // namespace

// The library's dependencies may go with it, so what went is found by comparing.
OMNISAN_INTERPOSE(int, dlclose, void* handle) {
  Vector<Range> gone;
  remember_modules();
  for_each_segment([&](Range pages) { in_runtime([&](Thread&) { gone.push_back(pages); }); });
  const int error = OMNISAN_REAL(dlclose)(handle);
  for_each_segment([&](Range loaded) {
    for (Range& pages : gone) {
      if (pages.overlaps(loaded)) pages = {};
    }
  });
  in_runtime([&](Thread&) {
    for (const Range pages : gone) reset_memory(pages);
    gone = {};
  });
  return error;
}

}  // namespace omnisan
