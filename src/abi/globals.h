// What the plugin tells the runtime about a module's global variables.
#pragma once

// Rows as in entry_points.h.
#define OMNISAN_GLOBAL_ENTRY_POINTS(ENTRY)
