// A model stands between a function of a prebuilt shared library and all of its callers in other modules, instrumented
// or not.
//
// The runtime does not export the function's name, as it does for the C library's. The linker would then drop a
// library of which a program uses nothing else, a probe for the function would succeed without the library, and a name
// could have no wildcard for a version's namespace. So the callers' slots are rebound once the library is loaded.
#pragma once

#include "abi/known_libraries.h"
#include "entry/binding/linked_module.h"
#include "entry/interpose.h"

#define ROW(identifier, name) \
  extern "C" __attribute__((weak, visibility("default"))) const char OMNISAN_WITHOUT_MODEL(identifier);
OMNISAN_KNOWN_LIBRARIES(ROW)
#undef ROW

namespace omnisan {

struct ModelledLibrary {
  std::string_view file;  // a pattern, as in a suppression
  const char* is_turned_off;
  // Runs inside the runtime, before the library's constructors.
  void (*start)(const LinkedModule& library) = nullptr;
  // In the copy that is modelled. Further copies are prebuilt code like any other.
  uptr landmark = 0;
};

// The argument words of a call. Those that the function does not have hold anything.
#define OMNISAN_MODEL_PARAMETERS uptr a, uptr b, uptr c, uptr d, uptr e, uptr f, uptr g, uptr h, uptr i, uptr j
using ModelFunction = uptr(OMNISAN_MODEL_PARAMETERS);

struct ModelledCall {
  // Calls the library's function.
  uptr forward() const {
    const uptr* word = arguments;
    return real(word[0], word[1], word[2], word[3], word[4], word[5], word[6], word[7], word[8], word[9]);
  }

  Caller caller;
  ModelFunction* real;
  uptr arguments[10];
};

// Null if the library has none. `symbol` is as a model's pattern.
ModelFunction* function_in(const LinkedModule& library, const char* symbol);

// A register that holds a bool or an int has anything in its other bytes.
inline bool as_bool(uptr word) { return static_cast<u8>(word) != 0; }
inline i32 as_int(uptr word) { return static_cast<i32>(word); }

// All lie in one section.
struct Model {
  ModelledLibrary* library;
  const char* pattern;  // the symbol or, if it has a `*`, a pattern as in a suppression
  ModelFunction* function;
  const char* symbol = nullptr;
  ModelFunction* real = nullptr;
};

// Both run inside the runtime, and under the loader's lock or before there is a second thread.
void bind_models(std::span<const LinkedModule> modules, usize first_new);
void forget_models(Range unloaded);

}  // namespace omnisan

#define OMNISAN_NUMBERED_MODEL(number, library, shown, pattern, ...)                                               \
  static ModelFunction model_##number OMNISAN_SYMBOL(shown);                                                       \
  __attribute__((section("omnisan_models"), used, retain)) static constinit Model model_row_##number{              \
      &(library), pattern, model_##number};                                                                        \
  static uptr model_##number(OMNISAN_MODEL_PARAMETERS) {                                                           \
    [[maybe_unused]] ModelledCall call{OMNISAN_CALLER(), model_row_##number.real, {a, b, c, d, e, f, g, h, i, j}}; \
    return __VA_ARGS__;                                                                                            \
  }
#define OMNISAN_EXPANDED_MODEL(...) OMNISAN_NUMBERED_MODEL(__VA_ARGS__)

// OMNISAN_MODEL(library, the name in stacks, the symbol, the result). The result is an expression of `call`, and of
// the arguments `a`, `b` and so on.
#define OMNISAN_MODEL(...) OMNISAN_EXPANDED_MODEL(__COUNTER__, __VA_ARGS__)
#define OMNISAN_C_MODEL(library, name, ...) OMNISAN_MODEL(library, #name, #name, __VA_ARGS__)
