// What the command line and the program's attributes ask of the plugin.
#pragma once

#include "plugin/support/llvm.h"

namespace omnisan {

struct Settings {
  static Settings from_command_line();

  // The AccessFlags of the checks that `function` gets.
  uint32_t checks_for(const Function& function) const;

  uint32_t checks = 0;
  bool checks_stack = true;  // local variables whose addresses are taken move to the runtime's frames
  bool checks_globals = true;
  bool optimizes = true;  // leaves out checks that can find nothing new
  bool inlines = true;    // otherwise every access calls the runtime
};

// The user's files of contracts, in the order given.
ArrayRef<std::string> contract_files();

// False if the user has turned off what is built in for this library, which has a name of abi/known_libraries.h.
bool is_modelled(StringRef library);

// Sets one of LLVM's own options on which correct code depends. It is a fatal error if this LLVM lacks it.
void set_llvm_option(StringRef name, const Twine& value);
// The same for one that only saves time or a warning, and that not every version has. False if it is not set.
bool tune_llvm(StringRef name, const Twine& value);

}  // namespace omnisan
