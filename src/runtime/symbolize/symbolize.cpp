// Symbolizes this process from any thread and any signal handler.
//
// Nobody ever waits. Each caller takes a workspace that is idle, or maps a new one, and has its symbolizer, its
// tables and its stack to itself. So there are as many workspaces as there have been callers at one time.
#include "symbolize/symbolize.h"

#include <atomic>

#include "base/mapping.h"
#include "symbolize/modules.h"
#include "symbolize/part_finder.h"
#include "symbolize/support/side_stack.h"
#include "symbolize/symbolizer.h"

namespace omnisan {
namespace {

class Workspace {
 public:
  // Runs `look_up` on a workspace's stack and then `deliver` on the caller's, while the results still hold.
  // Without memory for a workspace, only `deliver` runs.
  static void with_any(FunctionRef<void(Workspace&)> look_up, FunctionRef<void()> deliver) {
    Workspace* workspace = acquire();
    if (workspace != nullptr) workspace->stack_.run([&] { look_up(*workspace); });
    deliver();
    if (workspace != nullptr) workspace->busy_.store(false, std::memory_order_release);
  }

  Symbolizer& symbolizer() { return symbolizer_; }

  Binary* binary_of(const Module* module) {
    if (module == nullptr) return nullptr;
    for (const Opened& opened : opened_) {
      if (opened.module == module) return opened.binary;
    }
    Binary* binary = symbolizer_.add_binary(open_module_file(symbolizer_.arena(), *module), module->build_id);
    opened_.push({module, binary});
    return binary;
  }

 private:
  struct Opened {
    const Module* module;
    Binary* binary;
  };

  // The oldest comes first, since it has read the most.
  static Workspace* acquire() {
    for (std::atomic<Workspace*>* link = &first_;;) {
      Workspace* workspace = link->load();
      if (workspace == nullptr) {
        void* pages = try_map_pages(sizeof(Workspace));
        if (pages == nullptr) return nullptr;
        auto* fresh = new (pages) Workspace;
        if (link->compare_exchange_strong(workspace, fresh)) return fresh;
        unmap_pages(pages, sizeof(Workspace));
      }
      if (!workspace->busy_.exchange(true, std::memory_order_acquire)) return workspace;
      link = &workspace->next_;
    }
  }

  static constinit inline std::atomic<Workspace*> first_ = nullptr;

  std::atomic<Workspace*> next_ = nullptr;
  std::atomic<bool> busy_ = true;
  SideStack stack_;
  Symbolizer symbolizer_;
  List<Opened> opened_{symbolizer_.arena()};
};

}  // namespace

void symbolize_code(uptr pc, FunctionRef<void(const SourceFrame&)> visit) {
  const Module* module = nullptr;
  std::span<const SourceFrame> frames;
  const auto look_up = [&](Workspace& workspace) {
    module = find_module(pc);
    if (Binary* binary = workspace.binary_of(module)) {
      frames = workspace.symbolizer().find_code(*binary, pc - module->bias);
    }
  };
  const auto visit_in_module = [&](SourceFrame frame) {
    if (module != nullptr) {
      frame.module = module->path;
      frame.module_offset = pc - module->bias;
      frame.build_id = module->build_id;
    }
    visit(frame);
  };
  Workspace::with_any(look_up, [&] {
    if (frames.empty()) visit_in_module({});
    for (const SourceFrame& frame : frames) visit_in_module(frame);
  });
}

bool symbolize_data(uptr address, FunctionRef<void(const GlobalVariable&)> visit) {
  std::optional<GlobalVariable> variable;
  const auto look_up = [&](Workspace& workspace) {
    const Module* module = find_module(address);
    Binary* binary = workspace.binary_of(module);
    if (binary != nullptr) variable = workspace.symbolizer().find_data(*binary, address - module->bias);
    if (!variable) return;
    variable->range = {variable->range.begin + module->bias, variable->range.end + module->bias};
    variable->module = module->path;
  };
  Workspace::with_any(look_up, [&] {
    if (variable) visit(*variable);
  });
  return variable.has_value();
}

u64 name_part(const PartQuestion& question, Writer& out) {
  u64 offset = 0;
  const auto look_up = [&](Workspace& workspace) {
    const Module* module = find_module(question.place);
    Binary* binary = workspace.binary_of(module);
    if (binary != nullptr && binary->debug_info() != nullptr)
      offset = find_part(*binary->debug_info(), module->bias, question, out);
  };
  Workspace::with_any(look_up, [] {});
  return offset;
}

void remember_modules() {
  Workspace::with_any([](Workspace&) { note_loaded_modules(); }, [] {});
}

}  // namespace omnisan
