#include "base/exhaustion.h"

#include <fcntl.h>

#include <algorithm>

#include "base/function_ref.h"
#include "base/log.h"
#include "base/system_call.h"

namespace omnisan {
namespace {

void for_each_piece(const char* path, FunctionRef<void(std::string_view)> visit) {
  const long file = kernel::openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (failed(file)) return;
  char piece[1024];
  for (long size = 0; (size = kernel::read(file, piece, sizeof piece)) > 0;) visit({piece, static_cast<usize>(size)});
  kernel::close(file);
}

}  // namespace

std::string_view advice_on_mappings() {
  constexpr usize kNeededAtOnce = 8;
  usize most = 0;
  usize present = 0;
  for_each_piece("/proc/sys/vm/max_map_count", [&](std::string_view text) { most = take_number(text, "\n", 10); });
  for_each_piece("/proc/thread-self/maps", [&](std::string_view text) { present += std::ranges::count(text, '\n'); });
  if (most == 0 || present + kNeededAtOnce < most) return {};
  return "the process has as many mappings as the kernel allows. Raise the sysctl vm.max_map_count.";
}

void warn_of_full_table(const char* contents) {
  FixedText<256> message;
  message << "the table of " << contents << " is full, so later reports will tell less. Check a shorter run.";
  warn(message.view());
}

}  // namespace omnisan
