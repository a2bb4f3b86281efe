#include "report/log.h"

#include <fcntl.h>
#include <linux/limits.h>

#include "base/allocator.h"
#include "base/system_call.h"
#include "report/options.h"

namespace omnisan {
namespace {

constinit const char* file_prefix = nullptr;
constinit int stream = 2;

}  // namespace

void start_log() {
  const std::string_view path = options.log_path;
  if (path == "stdout") stream = 1;
  if (path.empty() || path == "stdout" || path == "stderr") return;
  Text whole;
  char folder[PATH_MAX];
  if (!path.starts_with('/') && system_call(SYS_getcwd, folder, sizeof folder) > 0) whole << folder << '/';
  file_prefix = keep_string((whole << path).view());
}

void write_log(std::string_view text) {
  if (file_prefix == nullptr) {
    write_all(stream, text);
    return;
  }
  // Opened anew each time: the program may close any descriptor, and a child of fork has a file of its own.
  Text path;
  path << file_prefix << '.' << process_id();
  const long file = system_call(SYS_openat, AT_FDCWD, path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  const bool written = !failed(file) && write_all(static_cast<int>(file), text);
  if (!failed(file)) system_call(SYS_close, file);
  if (written) return;
  Text fallback;
  fallback << "==" << process_id() << "==WARNING: OmniSanitizer: cannot write to " << path.view() << '\n' << text;
  write_all(2, fallback.view());
}

void warn(std::string_view message) {
  Text text;
  while (!message.empty()) {
    text << "==" << process_id() << "==WARNING: OmniSanitizer: " << take_until(message, "\n") << '\n';
  }
  write_log(text.view());
}

}  // namespace omnisan
