// What the parts of the model of Qt Core share.
#pragma once

#include "entry/models/library_locks.h"

namespace omnisan {

// Those that the model calls itself. Null where this version has none.
struct QtFunctions {
  ModelFunction* lock_mutex_within;
  ModelFunction* run_event_loop;
  LockTries read_write_tries;
};

extern constinit QtFunctions qt_functions;
extern constinit ModelledLibrary qt_core;

}  // namespace omnisan

#define OMNISAN_QT(...) OMNISAN_MODEL(qt_core, __VA_ARGS__)
