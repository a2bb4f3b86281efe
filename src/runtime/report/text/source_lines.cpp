#include "report/text/source_lines.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/system_call.h"

namespace omnisan {

void for_each_source_line(const SourceFrame& frame, u32 context, FunctionRef<void(u32, std::string_view)> visit) {
  constexpr usize kLargestFile = 32 * kMiB;
  constexpr usize kLongestLine = 200;
  if (frame.line == 0 || frame.file.empty()) return;
  // A source that was compiled from a pipe or a terminal must not be read again.
  Text path;
  path << frame.file;
  struct stat status{};
  if (frame.file.starts_with("/dev/") || failed(kernel::stat(path.c_str(), &status))) return;
  Text source;
  if (!S_ISREG(status.st_mode) || static_cast<usize>(status.st_size) > kLargestFile) return;
  if (!read_file(path.c_str(), source)) return;

  std::string_view rest = source.view();
  for (u32 number = 1; !rest.empty() && number <= frame.line + context; ++number) {
    std::string_view line = take_until(rest, "\n");
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (number + context >= frame.line) visit(number, {line.begin(), std::min(line.size(), kLongestLine)});
  }
}

}  // namespace omnisan
