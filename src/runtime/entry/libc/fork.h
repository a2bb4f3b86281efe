// Keeps the runtime whole across a fork.
#pragma once

namespace omnisan {

void watch_for_forks();

// Around a fork that does not go through the C library. They nest.
void prepare_for_fork();
void finish_fork(bool is_child);

}  // namespace omnisan
