#include "entry/collectors.h"

#include <dlfcn.h>
#include <link.h>

#include "leak/roots.h"

// Naming them makes the linker export them from a program that has the collector built in.
extern "C" {
using RootPusher = void (*)();
__attribute__((weak, visibility("default"))) RootPusher GC_get_push_other_roots();
__attribute__((weak, visibility("default"))) void GC_set_push_other_roots(RootPusher);
__attribute__((weak, visibility("default"))) void GC_push_all_eager(void*, void*);
}

namespace omnisan {
namespace {

struct Collector {
  bool is_whole() const { return get_pusher != nullptr && set_pusher != nullptr && push != nullptr; }

  decltype(&GC_get_push_other_roots) get_pusher;
  decltype(&GC_set_push_other_roots) set_pusher;
  decltype(&GC_push_all_eager) push;
};

constinit Collector collector{};
constinit RootPusher push_stacks = nullptr;

// One that came with a plugin. The handle stays open, and keeps it loaded.
Collector find_loaded_collector() {
  const link_map* module = _r_debug.r_map;
  while (module != nullptr && std::string_view(module->l_name).find("/libgc.so") == std::string_view::npos)
    module = module->l_next;
  void* handle = module != nullptr ? dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (handle == nullptr) return {};
  return {reinterpret_cast<decltype(Collector::get_pusher)>(dlsym(handle, "GC_get_push_other_roots")),
          reinterpret_cast<decltype(Collector::set_pusher)>(dlsym(handle, "GC_set_push_other_roots")),
          reinterpret_cast<decltype(Collector::push)>(dlsym(handle, "GC_push_all_eager"))};
}

// The collector has stopped its other threads.
void push_stacks_and_variables() {
  if (push_stacks != nullptr) push_stacks();
  for_each_variable_in_scope(
      [](Range variable) { collector.push(pointer_to(variable.begin), pointer_to(variable.end)); });
}

}  // namespace

void show_variables_to_collector() {
  if (collector.is_whole()) return;
  collector = {GC_get_push_other_roots, GC_set_push_other_roots, GC_push_all_eager};
  if (!collector.is_whole()) collector = find_loaded_collector();
  if (!collector.is_whole()) return;
  push_stacks = collector.get_pusher();
  collector.set_pusher(push_stacks_and_variables);
}

}  // namespace omnisan
