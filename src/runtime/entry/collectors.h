// The Boehm garbage collector looks for pointers on the machine stacks, where the variables whose addresses are taken
// do not lie. It is shown those too.
#pragma once

namespace omnisan {

// Does nothing unless the collector has been loaded. For a module's start code, outside the runtime.
void show_variables_to_collector();

}  // namespace omnisan
