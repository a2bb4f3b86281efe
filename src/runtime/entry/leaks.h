// When the leak check runs.
#pragma once

namespace omnisan {

// After watch_for_forks.
void start_leak_checks();

void check_leaks_at_exit();

}  // namespace omnisan
