#include "entry/binding/models.h"

#include "report/suppression_list.h"

extern "C" __attribute__((visibility("hidden"))) omnisan::Model __start_omnisan_models[], __stop_omnisan_models[];

namespace omnisan {
namespace {

std::span<Model> all_models() { return {__start_omnisan_models, __stop_omnisan_models}; }

LinkedModule::Function find_function(const LinkedModule& library, const char* pattern) {
  if (std::string_view(pattern).find('*') == std::string_view::npos) return {pattern, library.find(pattern)};
  LinkedModule::Function found{};
  library.for_each_function([&](LinkedModule::Function function) {
    if (matches_pattern(pattern, function.name)) found = function;
  });
  return found;
}

// An instrumented build of the library needs no model.
void start_library(ModelledLibrary& library, const LinkedModule& module) {
  if (library.landmark != 0 || library.is_turned_off != nullptr || !matches_pattern(library.file, module.file_name()) ||
      module.is_instrumented()) {
    return;
  }
  for (Model& model : all_models()) {
    if (model.library != &library) continue;
    const auto [symbol, address] = find_function(module, model.pattern);
    model.symbol = symbol;
    model.real = reinterpret_cast<ModelFunction*>(address);
    if (address != 0) library.landmark = address;
  }
  if (library.landmark != 0 && library.start != nullptr) library.start(module);
}

// Whether the loader would bind `caller` to the modelled function at its first call.
bool would_bind(std::span<const LinkedModule> modules, const LinkedModule& caller, const Model& model) {
  bool is_found = false;
  for (const LinkedModule& module : modules) {
    if (module.contains(address_of(model.real))) {
      is_found = true;
    } else if ((!is_found || &module == &caller || caller.needs(module)) && module.find(model.symbol) != 0) {
      return false;
    }
  }
  return true;
}

}  // namespace

ModelFunction* function_in(const LinkedModule& library, const char* symbol) {
  return reinterpret_cast<ModelFunction*>(find_function(library, symbol).address);
}

void bind_models(std::span<const LinkedModule> modules, usize first_new) {
  Vector<const Model*> active;
  const ModelledLibrary* previous = nullptr;
  for (const Model& model : all_models()) {
    if (std::exchange(previous, model.library) != model.library) {
      for (const LinkedModule& module : modules.subspan(first_new)) start_library(*model.library, module);
    }
    if (model.real != nullptr) active.push_back(&model);
  }
  if (active.empty()) return;
  for (const LinkedModule& module : modules.subspan(first_new)) {
    module.for_each_slot([&](const LinkedModule::Slot& slot) {
      for (const Model* model : active) {
        const bool is_bound = *slot.place == address_of(model->real);
        if (!is_bound && (!slot.may_be_unbound || slot.name[0] != model->symbol[0])) continue;
        // The model of a function covers the calls that it makes within its library.
        if (module.contains(address_of(model->real)) && !slot.is_in_data) continue;
        if (__builtin_strcmp(slot.name, model->symbol) == 0 && (is_bound || would_bind(modules, module, *model))) {
          return module.store(slot.place, address_of(model->function));
        }
      }
    });
  }
}

void forget_models(Range unloaded) {
  for (Model& model : all_models()) {
    if (!unloaded.contains(address_of(model.real))) continue;
    model.real = nullptr;
    model.library->landmark = 0;
  }
}

}  // namespace omnisan
