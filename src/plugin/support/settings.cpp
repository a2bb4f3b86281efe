#include "plugin/support/settings.h"

#include <llvm/Support/CommandLine.h>

#include "abi/entry_points.h"

namespace omnisan {
namespace {

cl::list<std::string> disabled("omnisan-disable", cl::CommaSeparated, cl::desc("Checks to leave out"));
cl::opt<bool> optimize("omnisan-optimize", cl::init(true), cl::desc("Leave out checks that can find nothing new"));
cl::opt<bool> inline_checks("omnisan-inline", cl::init(true), cl::desc("Check accesses inline"));
cl::list<std::string> contracts("omnisan-contracts", cl::desc("A file of contracts for prebuilt functions"));
cl::list<std::string> unmodelled("omnisan-no-model", cl::CommaSeparated, cl::desc("Libraries to know nothing of"));

bool is_enabled(StringRef check) { return !is_contained(disabled, check); }

}  // namespace

Settings Settings::from_command_line() {
  return {.checks = (is_enabled("address") ? kChecksAddress : 0U) | (is_enabled("race") ? kChecksRace : 0U) |
                    (is_enabled("uninit") ? kChecksValue : 0U),
          .checks_stack = is_enabled("stack"),
          .checks_globals = is_enabled("globals") && is_enabled("address"),
          .optimizes = optimize,
          .inlines = inline_checks};
}

// The front end has turned no_sanitize and the ignorelists into these attributes.
uint32_t Settings::checks_for(const Function& function) const {
  return checks & ((function.hasFnAttribute(Attribute::SanitizeAddress) ? kChecksAddress : 0U) |
                   (function.hasFnAttribute(Attribute::SanitizeThread) ? kChecksRace : 0U) |
                   (function.hasFnAttribute(Attribute::SanitizeMemory) ? kChecksValue : 0U));
}

ArrayRef<std::string> contract_files() { return contracts; }

bool is_modelled(StringRef library) { return !is_contained(unmodelled, library); }

void set_llvm_option(StringRef name, const Twine& value) {
  if (!tune_llvm(name, value))
    report_fatal_error("omnisan: this LLVM does not take the option -" + name + "=" + value, false);
}

bool tune_llvm(StringRef name, const Twine& value) {
  cl::Option* option = cl::getRegisteredOptions().lookup(name);
  return option != nullptr && !option->addOccurrence(0, name, value.str());
}

}  // namespace omnisan
