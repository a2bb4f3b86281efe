// What the runtime does to modules between their relocation and their constructors.
#pragma once

namespace omnisan {

// For the modules that the process starts with. Later ones announce themselves.
void bind_first_modules();

}  // namespace omnisan
