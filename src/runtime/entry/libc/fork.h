// Keeps the runtime whole across a fork.
#pragma once

namespace omnisan {

void watch_for_forks();

}  // namespace omnisan
