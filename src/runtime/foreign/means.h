// Judges, from its machine code, which means of ordering threads a call can reach. Thread-safe.
//
// It follows direct calls and jumps, also into other libraries. A call through a pointer may lead to any function of
// its own module. Instrumented functions end the search, and so do the libraries whose synchronisation is modelled.
#pragma once

#include "abi/types.h"
#include "thread/foreign_code.h"

namespace omnisan {

// Null if the function at `address` is quiet (abi/callees.h). The result is never freed.
const ForeignCode* judge_function(uptr address);

// The same for code of which only one place is known. Any function of its module may be running.
const ForeignCode* judge_module(uptr address);

// The same as judge_function, and quicker for a target that it has seen.
const ForeignCode* judge_target(Thread& thread, uptr address);

// Around the unloading of libraries. Meanwhile no code is read, and any new callee is taken to have all means.
void start_unloading();
void finish_unloading(bool has_unloaded);

}  // namespace omnisan
