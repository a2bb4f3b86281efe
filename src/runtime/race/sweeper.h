// Blocks move on through the quarantine, and leave pages of cold cells and lanes behind. This collects them.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// Sweeps if the pages have grown by half since the last sweep. The thread must hold no lock of the runtime.
void sweep_if_crowded(Thread& thread);

}  // namespace omnisan
