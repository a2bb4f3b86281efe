#include "base/tasks.h"

#include <fcntl.h>

#include <algorithm>

#include "platform/linux/directory.h"

namespace omnisan {
namespace {

bool read_task_file(int kernel_id, const char* name, Writer& text) {
  FixedText<64> path;
  path << "/proc/self/task/" << kernel_id << '/' << name;
  return read_file(path.c_str(), text);
}

}  // namespace

void for_each_task(FunctionRef<void(int)> visit) {
  const long folder = kernel::openat(AT_FDCWD, "/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (failed(folder)) return;
  for_each_name_in(folder, [&](std::string_view name) {
    if (const u64 id = take_number(name, "", 10)) visit(static_cast<int>(id));
  });
  kernel::close(folder);
}

TaskStatus::TaskStatus(int kernel_id) {
  if (!read_task_file(kernel_id, "status", text_)) text_.clear();
}

std::string_view TaskStatus::field(std::string_view heading) const {
  std::string_view rest = text_.view();
  const usize at = rest.find(heading);
  rest.remove_prefix(at == kNowhere ? rest.size() : at + heading.size());
  return take_until(rest, "\n");
}

u64 TaskStatus::signals(std::string_view heading) const {
  std::string_view digits = field(heading);
  return take_number(digits, "", 16);
}

TaskCall call_of_task(int kernel_id) {
  FixedText<256> text;
  read_task_file(kernel_id, "syscall", text);
  std::string_view rest = text.view();
  TaskCall task{.is_runnable = rest.starts_with("running")};
  // The number, six arguments, the stack pointer and the program counter.
  if (std::ranges::count(rest, ' ') != 8) return task;
  task.call.number = static_cast<long>(take_number(rest, " ", 10));
  for (uptr& argument : task.call.arguments) argument = take_number(rest, " ", 16);
  task.stack_pointer = take_number(rest, " ", 16);
  task.pc = take_number(rest, "\n", 16);
  return task;
}

}  // namespace omnisan
