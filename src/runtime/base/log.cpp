#include "base/log.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>

#include "base/allocator.h"
#include "base/mapping.h"
#include "base/system_call.h"

namespace omnisan {
namespace {

constinit std::atomic<const char*> file_prefix{nullptr};
constinit std::atomic<int> stream{2};
constinit std::atomic<bool> is_standard_error_gone{false};
constinit const char* spare_folder = "/tmp";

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

// Others may write in the spare folder too, so it has to be our own file.
void write_to_spare_log(std::string_view text) {
  Text path;
  path << spare_folder << "/omnisan-log." << process_id();
  const long file =
      kernel::openat(AT_FDCWD, path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
  if (failed(file)) return;
  struct stat status{};
  if (kernel::fstat(file, &status) == 0 && status.st_uid == kernel::geteuid()) write_all(static_cast<int>(file), text);
  kernel::close(file);
}

void write_to_standard_error(std::string_view text) {
  if (is_standard_error_gone || !write_all(2, text)) write_to_spare_log(text);
}

}  // namespace

void note_log_may_close(u32 first_descriptor, u32 last_descriptor) {
  if (first_descriptor <= 2 && 2 <= last_descriptor) is_standard_error_gone = true;
}

void note_log_may_be_redirected(int descriptor) {
  if (descriptor == 2) is_standard_error_gone = false;
}

void set_spare_log_folder(std::string_view folder) {
  if (!folder.empty()) spare_folder = keep_absolute_path(folder);
  if (failed(kernel::fcntl(2, F_GETFD))) is_standard_error_gone = true;
}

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
  if (text.empty()) return;
  Text path;
  write_log_file_name(path);
  if (path.view().empty()) {
    if (stream == 2 || !write_all(stream, text)) write_to_standard_error(text);
  } else if (!append_to_file(path.c_str(), text)) {
    Text fallback;
    fallback << "==" << process_id() << "==WARNING: OmniSanitizer: cannot write to " << path.view() << '\n' << text;
    write_to_standard_error(fallback.view());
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
