#include "report/text/source_lines.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>

#include "base/containers/vector.h"
#include "base/system_call.h"

namespace omnisan {
namespace {

constexpr u32 kLinesPerMark = 32;
constexpr usize kLongestLine = 200;

// Visits each line from the offset `at` on, with the offset behind it, until `visit` returns false.
void read_lines(long descriptor, u64 at, FunctionRef<bool(std::string_view line, u64 end)> visit) {
  char part[4096];
  FixedText<kLongestLine> line;
  for (long size = 0; (size = kernel::pread64(descriptor, part, sizeof part, at)) > 0;) {
    for (std::string_view rest(part, size); !rest.empty();) {
      const usize length = std::min(rest.find('\n'), rest.size());
      line << std::string_view(rest.begin(), length);
      const bool ends_line = length < rest.size();
      rest.remove_prefix(length + (ends_line ? 1 : 0));
      at += length + (ends_line ? 1 : 0);
      if (!ends_line) break;
      if (!visit(line.view(), at)) return;
      line.clear();
    }
  }
  if (!line.view().empty()) visit(line.view(), at);
}

// Where the lines of a file start, so that a line is found as quickly in a long file as in a short one. It never
// changes once it is in the list.
struct LineMarks {
  u64 file;  // a hash of its identity and its version
  Vector<u64> offsets;
  const LineMarks* next;
};

const LineMarks& marks_of(long descriptor, const struct stat& status) {
  static constinit std::atomic<const LineMarks*> newest{nullptr};
  u64 file = hash_mix(status.st_ino, hash_mix(status.st_dev));
  for (const u64 part : {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec}) file = hash_mix(part, file);
  for (const LineMarks* known = newest.load(); known != nullptr; known = known->next) {
    if (known->file == file) return *known;
  }
  auto* marks = create<LineMarks>(file, Vector<u64>(), newest.load());
  marks->offsets.push_back(0);
  u64 count = 0;
  read_lines(descriptor, 0, [&](std::string_view, u64 end) {
    if (++count % kLinesPerMark == 0) marks->offsets.push_back(end);
    return true;
  });
  while (!newest.compare_exchange_weak(marks->next, marks)) continue;
  return *marks;
}

}  // namespace

void for_each_source_line(const SourceFrame& frame, u32 context, FunctionRef<void(u32, std::string_view)> visit) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (frame.line == 0 || frame.file.empty()) return;
  // A source that was compiled from a pipe or a terminal must not be read again.
  Text path;
  path << frame.file;
  struct stat status{};
  if (frame.file.starts_with("/dev/") || failed(kernel::stat(path.c_str(), &status)) || !S_ISREG(status.st_mode))
    return;
  const long descriptor = kernel::openat(AT_FDCWD, path.c_str(), O_RDONLY | O_CLOEXEC);
  if (failed(descriptor)) return;

  const u32 first = frame.line > context ? frame.line - context : 1;
  const u32 mark = (first - 1) / kLinesPerMark;
  if (const LineMarks& marks = marks_of(descriptor, status); mark < marks.offsets.size()) {
    u32 number = mark * kLinesPerMark;
    read_lines(descriptor, marks.offsets[mark], [&](std::string_view line, u64) {
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
      if (++number >= first) visit(number, line);
      return number < frame.line + context;
    });
  }
  kernel::close(descriptor);
}

}  // namespace omnisan
