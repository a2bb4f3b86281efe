#include "base/log.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/ioctl.h>

#include <atomic>
#include <cerrno>

#include "base/allocator.h"
#include "base/mapping.h"
#include "base/system_call.h"

namespace omnisan {
namespace {

constinit std::atomic<const char*> file_prefix{nullptr};
constinit std::atomic<int> stream{2};

void make_folders_of(std::string_view path) {
  Text folder;
  for (usize end = 0; (end = path.find('/', end + 1)) != std::string_view::npos; folder.clear())
    kernel::mkdirat(AT_FDCWD, (folder << std::string_view(path.begin(), end)).c_str(), 0777);
}

// For a system call that fills a buffer with a path. Not on the stack, which may be a small one for signals.
template <typename Call>
void write_path_from(Writer& out, Call call) {
  auto* buffer = static_cast<char*>(try_map_pages(PATH_MAX));
  if (buffer == nullptr) return;
  if (call(buffer, PATH_MAX - 1) > 0) out << buffer;
  unmap_pages(buffer, PATH_MAX);
}

}  // namespace

void set_log_path(std::string_view path) {
  if (path.empty() || path == "stdout" || path == "stderr") return set_log_descriptor(path == "stdout" ? 1 : 2);
  file_prefix = keep_absolute_path(path);
}

void set_log_descriptor(int descriptor) {
  stream = descriptor;
  file_prefix = nullptr;
}

void write_log_file_name(Writer& out) {
  if (const char* prefix = file_prefix) out << prefix << '.' << process_id();
}

bool log_is_terminal() {
  winsize size{};
  return file_prefix == nullptr && kernel::ioctl(stream.load(), TIOCGWINSZ, &size) == 0;
}

void write_log(std::string_view text) {
  Text path;
  write_log_file_name(path);
  if (path.view().empty()) {
    if (!write_all(stream, text) && stream != 2) write_all(2, text);
  } else if (!append_to_file(path.c_str(), text)) {
    Text fallback;
    fallback << "==" << process_id() << "==WARNING: OmniSanitizer: cannot write to " << path.view() << '\n' << text;
    write_all(2, fallback.view());
  }
}

void warn(std::string_view message) {
  Text text;
  while (!message.empty()) {
    text << "==" << process_id() << "==WARNING: OmniSanitizer: " << take_until(message, "\n") << '\n';
  }
  write_log(text.view());
}

const char* keep_absolute_path(std::string_view path) {
  Text whole;
  if (!path.starts_with('/')) {
    write_path_from(whole, [](char* buffer, usize size) { return kernel::getcwd(buffer, size); });
    if (!whole.view().empty()) whole << '/';
  }
  return keep_string((whole << path).view());
}

bool append_to_file(const char* path, std::string_view text) {
  const auto open = [path] { return kernel::openat(AT_FDCWD, path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666); };
  long file = open();
  if (file == -ENOENT) {
    make_folders_of(path);
    file = open();
  }
  if (failed(file)) return false;
  const bool written = write_all(static_cast<int>(file), text);
  kernel::close(file);
  return written;
}

void write_program_path(Writer& out) {
  write_path_from(out, [](char* buffer, usize size) { return kernel::readlink("/proc/self/exe", buffer, size); });
}

}  // namespace omnisan
