// Memory that `omnisan run` shares with the processes under it, for their records. Each attaches it when it starts,
// and from then on needs no descriptor, path, permission, disk space or system call to be heard.
#pragma once

#include <atomic>

#include "abi/types.h"

namespace omnisan {

// The head of that memory. Lines of JSON follow it.
struct Mailbox {
  char* text() { return reinterpret_cast<char*>(this + 1); }

  u64 token;                 // tells this run's mailbox from any other memory
  u64 capacity;              // of the text
  std::atomic<u64> claimed;  // bytes of the text
  std::atomic<u64> started_processes;
  // Raised before anything is done about a finding, and lowered once its record is safe. So it also counts those whose
  // process was killed over them.
  std::atomic<u64> undelivered;
};

}  // namespace omnisan
