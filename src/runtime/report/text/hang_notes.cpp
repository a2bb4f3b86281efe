#include "report/text/hang_notes.h"

#include "base/system_call.h"

namespace omnisan {

void write_standstill_note(Writer& out, int signal) {
  out << "==" << process_id()
      << "==NOTE: OmniSanitizer: every thread waits with no time limit. This is a deadlock, unless ";
  if (signal != 0) {
    out << "a handler of the program's, such as that of signal " << signal << ", ends a wait\n";
  } else {
    out << "a child process ends a wait\n";
  }
}

}  // namespace omnisan
