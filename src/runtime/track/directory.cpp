#include "track/directory.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <charconv>

#include "base/function_ref.h"
#include "base/system_call.h"
#include "platform/linux/directory.h"
#include "track/file_format.h"

namespace omnisan::track {
namespace {

constexpr usize kDeadBytesKept = 128 * kMiB;
constexpr i64 kDeadSecondsKept = 7 * 24 * 60 * 60;

constinit char chosen_directory[960] = {};

u64 leading_number(std::string_view text) {
  u64 number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

class FileName {
 public:
  explicit FileName(int pid) { text_ << pid << kFileSuffix; }
  const char* c_str() { return text_.c_str(); }

 private:
  FixedText<32> text_;
};

// Visits the entries whose names end with `suffix` and start with the id of a process that no longer exists.
void for_each_dead_entry(long directory, std::string_view suffix, FunctionRef<void(int pid, const char* name)> visit) {
  kernel::lseek(directory, 0, SEEK_SET);
  for_each_name_in(directory, [&](const char* name) {
    const int pid = static_cast<int>(leading_number(name));
    if (pid > 0 && std::string_view(name).ends_with(suffix) && kernel::kill(pid, 0) == -ESRCH) visit(pid, name);
  });
}

struct DeadFile {
  int pid = 0;
  bool exited = false;
  u64 unix_time_ns = 0;
  usize bytes = 0;
};

// A file that cannot be understood may be another version's, so it takes its turn like the others.
DeadFile examine(long directory, int pid, const char* name) {
  const long descriptor = kernel::openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (failed(descriptor)) return {};
  struct stat status{};
  Header header{};
  kernel::fstat(descriptor, &status);
  kernel::read(descriptor, &header, sizeof header);
  kernel::close(descriptor);
  const bool understood = header.magic == kMagic && header.version == kFormatVersion;
  const u64 last_alive = header.began_unix_ns + header.latest.milliseconds * 1'000'000;
  return {pid, !understood || header.exited != 0, understood ? last_alive : status.st_mtime * u64{1'000'000'000},
          static_cast<usize>(status.st_blocks) * 512};
}

// The newest files of one kind, newest first.
class Newest {
 public:
  // Returns the file that no longer has a place, if any.
  DeadFile offer(DeadFile file) {
    for (DeadFile& kept : files_) {
      if (file.unix_time_ns > kept.unix_time_ns) std::swap(file, kept);
    }
    return file;
  }

  // The very newest stays whatever its size.
  void for_each_beyond(usize limit, FunctionRef<void(int pid)> visit) const {
    usize bytes = files_[0].bytes;
    for (const DeadFile& file : std::span(files_).subspan(1)) {
      bytes += file.bytes;
      if (bytes > limit) visit(file.pid);
    }
  }

 private:
  DeadFile files_[kDeadFilesKept];
};

}  // namespace

void choose_directory(const char* path) { set_text(chosen_directory, path != nullptr ? path : ""); }

void write_directory(Writer& out) {
  if (chosen_directory[0] != '\0') {
    out << text_of(chosen_directory);
  } else {
    out << "/dev/shm/omnisan-" << kernel::geteuid();
  }
}

void write_file_path(Writer& out, int pid) {
  write_directory(out);
  out << '/' << FileName(pid).c_str();
}

const char* prepare_directory() {
  Path path;
  write_directory(path);
  kernel::mkdir(path.c_str(), 0700);
  struct stat status{};
  if (failed(kernel::lstat(path.c_str(), &status))) return "cannot be made";
  if (!S_ISDIR(status.st_mode)) return "is not a folder";
  if (status.st_uid != kernel::geteuid()) return "belongs to another user";
  if ((status.st_mode & 077) != 0) return "is open to other users (its mode must be 700)";
  return nullptr;
}

void prune_directory() {
  Path path;
  write_directory(path);
  const long directory = kernel::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (failed(directory)) return;
  const i64 now = kernel::time(nullptr);
  const auto remove = [directory](int pid) {
    if (pid != 0) kernel::unlinkat(directory, FileName(pid).c_str(), 0);
  };

  // Kept apart, so that the thousand children of a script do not push out the one that ran out of memory.
  Newest exited;
  Newest killed;
  for_each_dead_entry(directory, kFileSuffix, [&](int pid, const char* name) {
    const DeadFile file = examine(directory, pid, name);
    const bool recent = now - static_cast<i64>(file.unix_time_ns / 1'000'000'000) < kDeadSecondsKept;
    remove(recent ? (file.exited ? exited : killed).offer(file).pid : pid);
  });
  exited.for_each_beyond(kDeadBytesKept, remove);
  killed.for_each_beyond(kDeadBytesKept, remove);
  for_each_dead_entry(directory, kBaselineSuffix, [directory](int pid, const char* name) {
    if (kernel::faccessat(directory, FileName(pid).c_str(), F_OK) == -ENOENT) {
      kernel::unlinkat(directory, name, 0);
    }
  });
  kernel::close(directory);
}

u64 start_ticks_of(int pid) {
  FixedText<32> path;
  path << "/proc/" << pid << "/stat";
  FixedText<1024> status;
  if (!read_file(path.c_str(), status)) return 0;
  // The second field is the name in parentheses, which may hold anything.
  std::string_view rest = status.view();
  rest.remove_prefix(std::min(rest.size(), rest.rfind(')') + 2));
  std::string_view fields[23];
  for (usize number = 3; number < std::size(fields); ++number) fields[number] = take_until(rest, " ");
  const std::string_view state = fields[3];
  const bool ended = (state == "Z" || state == "X") && leading_number(fields[20]) <= 1;  // and so have its threads
  return ended ? 0 : leading_number(fields[22]);
}

}  // namespace omnisan::track
