#include "report/text/notes.h"

#include "base/system_call.h"
#include "report/location.h"
#include "report/names.h"

namespace omnisan {
namespace {

Writer& start_note(Writer& out) { return out << "==" << process_id() << "==NOTE: OmniSanitizer: "; }

void write_side(Writer& out, const Evidence& access) {
  Text place;
  visit_key_frame(access.stack, [&](const SourceFrame& frame) {
    if (frame.line != 0) {
      place << base_name(frame.file) << ':' << frame.line;
    } else {
      place << base_name(frame.module) << '+' << Hex{frame.module_offset};
    }
  });
  out << Printable{place.view().empty() ? "an unknown place" : place.view()};
}

}  // namespace

void write_unconfirmed_note(Writer& out, const Finding& race) {
  write_side(start_note(out) << "unconfirmed race between ", race.evidence[0]);
  write_side(out << " and ", race.evidence[1]);
  out << ": " << Printable{race.unconfirmed_by} << " may order them (report_unconfirmed_races=1 tells more)\n";
}

void write_unconfirmed_count(Writer& out, u64 count) {
  start_note(out) << count << (count == 1 ? " more unconfirmed race was" : " more unconfirmed races were")
                  << " seen (report_unconfirmed_races=1 tells more)\n";
}

}  // namespace omnisan
