#include "base/process_maps.h"

#include <sys/mman.h>

namespace omnisan {

void for_each_process_mapping(FunctionRef<void(const ProcessMapping&)> visit) {
  Text text;
  read_file("/proc/thread-self/maps", text);  // /proc/self is empty once the main thread has ended
  for (std::string_view rest = text.view(); !rest.empty();) {
    std::string_view line = take_until(rest, "\n");
    const Range range{take_number(line, "-", 16), take_number(line, " ", 16)};
    const std::string_view rights = take_until(line, " ");
    if (rights.size() < 3) continue;
    for (int field = 0; field < 3; ++field) take_until(line, " ");  // offset, device and inode
    visit(
        {range,
         (rights[0] == 'r' ? PROT_READ : 0) | (rights[1] == 'w' ? PROT_WRITE : 0) | (rights[2] == 'x' ? PROT_EXEC : 0),
         trim(line), rights.ends_with('s')});
  }
}

}  // namespace omnisan
