// The note for a process whose threads all wait, and that something outside may yet wake.
#pragma once

#include "base/text.h"

namespace omnisan {

// `signal` is one that the program handles, or zero if the doubt comes from a child process.
void write_standstill_note(Writer& out, int signal);

}  // namespace omnisan
