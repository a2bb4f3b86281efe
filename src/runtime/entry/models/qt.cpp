#include "entry/models/qt.h"

namespace omnisan {
namespace {

void start_qt(const LinkedModule& library) {
  qt_functions = {.lock_mutex_within = function_in(library, "_ZN11QBasicMutex12lockInternalEi"),
                  .run_event_loop = function_in(library, "_ZN7QThread3runEv"),
                  .read_write_tries = {function_in(library, "_ZN14QReadWriteLock15tryLockForWriteEv"),
                                       function_in(library, "_ZN14QReadWriteLock14tryLockForReadEv")}};
}

}  // namespace

constinit QtFunctions qt_functions{};
constinit ModelledLibrary qt_core{"^libQt*Core.so", &OMNISAN_WITHOUT_MODEL(qt), start_qt};

}  // namespace omnisan
