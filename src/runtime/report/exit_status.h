// Whether this process has had a finding that decides its exit status. Safe in a signal handler.
#pragma once

#include "finding/finding.h"

namespace omnisan {

void note_finding_for_status(Kind kind);

// What exitcode=0 means in the options of one of LLVM's tools, such as "tsan": only that tool's kinds of finding leave
// the status alone. Only at start.
void set_tool_decides_status(std::string_view tool, bool decides);

// The status with which this process should exit, given the program's own.
int exit_status_for(int own_status);

}  // namespace omnisan
