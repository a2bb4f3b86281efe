// libomnisan-hosting.so: gives the runtime to the plain programs that `omnisan run` names, and to no others.
//
// A preloaded runtime would be handed down to every shell and compiler. This library is handed down in its place. It
// replaces no function, and only starts a named program once more, with the runtime.
#include <dlfcn.h>
#include <fnmatch.h>
#include <linux/limits.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "abi/run_folder.h"

extern "C" __attribute__((weak, visibility("default"))) void __omnisan_on_finding();

namespace omnisan {
namespace {

bool is_host(const char* program) {
  const char* name = std::strrchr(program, '/');
  const char* rest = std::getenv(run_folder::kHostsVariable);
  while (name != nullptr && rest != nullptr && *rest != '\0') {
    const int length = static_cast<int>(std::strcspn(rest, ":"));
    char pattern[NAME_MAX];
    std::snprintf(pattern, sizeof pattern, "%.*s", length, rest);
    if (fnmatch(pattern, name + 1, 0) == 0) return true;
    rest += length + (rest[length] == ':' ? 1 : 0);
  }
  return false;
}

void start_again_with_runtime(const char* program, char** arguments, const char* preloaded) {
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&is_host), &self) == 0 || self.dli_fname[0] != '/') return;
  const int folder_length = static_cast<int>(std::strrchr(self.dli_fname, '/') - self.dli_fname);
  char* with_runtime = nullptr;
  if (asprintf(&with_runtime, "%.*s/libomnisan.so:%s", folder_length, self.dli_fname, preloaded) < 0) return;
  setenv("LD_PRELOAD", with_runtime, 1);
  setenv(run_folder::kHostedVariable, "1", 1);
  // Python's own allocator carves small objects out of arenas, in which no check can tell one from the next.
  if (fnmatch("python*", std::strrchr(program, '/') + 1, 0) == 0) setenv("PYTHONMALLOC", "malloc", 0);
  execv(program, arguments);
  std::fprintf(stderr, "omnisan: error: cannot start %s with the runtime: %s\n", program, std::strerror(errno));
  _exit(126);
}

__attribute__((constructor)) void choose_host(int /*count*/, char** arguments) {
  const char* preloaded = std::getenv("LD_PRELOAD");
  if (preloaded == nullptr) return;
  if (std::getenv(run_folder::kHostedVariable) != nullptr) {
    // This is the second start. The host's children get the environment that it was given.
    if (const char* colon = std::strchr(preloaded, ':')) setenv("LD_PRELOAD", colon + 1, 1);
    unsetenv(run_folder::kHostedVariable);
    return;
  }
  char program[PATH_MAX] = {};
  if (__omnisan_on_finding == nullptr && readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
      is_host(program))
    start_again_with_runtime(program, arguments, preloaded);
}

}  // namespace
}  // namespace omnisan
