// Data that stdio sends through a pipe, a socket or a file orders threads as that of `write` and `read` does.
#pragma once

#include "entry/binding/linked_module.h"

namespace omnisan {

// glibc's streams reach the kernel by no public name, but through a table of functions, which this changes.
void watch_stream_transfers(std::span<const LinkedModule> modules);

}  // namespace omnisan
