#include "report/text/short_path.h"

#include <sys/stat.h>

#include "base/containers/vector.h"
#include "base/system_call.h"
#include "report/names.h"
#include "report/startup.h"

namespace omnisan {
namespace {

void write_without_dots(Writer& out, std::string_view path) {
  Vector<std::string_view> steps;
  for (std::string_view rest = path; !rest.empty();) {
    const std::string_view step = take_until(rest, "/");
    if (step == ".." && !steps.empty() && steps.back() != "..") {
      steps.truncate(steps.size() - 1);
    } else if (!step.empty() && step != ".") {
      steps.push_back(step);
    }
  }
  for (const std::string_view& step : steps)
    out << (&step != steps.begin() || path.starts_with('/') ? "/" : "") << step;
}

std::string_view without_prefix(std::string_view path) {
  const std::string_view prefix = options.strip_path_prefix;
  if (const usize at = path.find(prefix); at != kNowhere) path.remove_prefix(at + prefix.size());
  return path;
}

// Zero if there is no such file.
u64 inode_of(const char* path) {
  struct stat status{};
  return failed(kernel::stat(path, &status)) ? 0 : status.st_ino;
}

}  // namespace

Writer& operator<<(Writer& out, WholePath path) { return out << Printable{without_prefix(path.path)}; }

Writer& operator<<(Writer& out, ShortPath path) {
  if (!options.fold_frames || without_prefix(path.path) != path.path) return out << WholePath{path.path};
  Text given;
  Text direct;
  write_without_dots(direct, (given << path.path).view());
  // Behind a symbolic link, ".." leads somewhere else.
  const bool is_same = direct.view() == given.view() || inode_of(direct.c_str()) == inode_of(given.c_str());
  std::string_view shown = is_same ? direct.view() : given.view();
  const std::string_view folder = surroundings.shell_folder;
  if (!folder.empty() && shown.starts_with(folder) && shown.size() > folder.size() && shown[folder.size()] == '/')
    shown.remove_prefix(folder.size() + 1);
  return out << Printable{shown};
}

}  // namespace omnisan
