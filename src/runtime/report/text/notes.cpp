#include "report/text/notes.h"

#include "base/system_call.h"
#include "report/location.h"
#include "report/names.h"
#include "report/text/text_report.h"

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

// Two bugs may meet in one function, so its caller is named too.
void write_caller(Writer& out, const Stack& stack) {
  usize seen = 0;
  for_each_frame(stack, [&](uptr pc, const SourceFrame& frame) {
    if (is_runtime_code(pc) || !is_user_code(frame) || ++seen < 2) return true;
    out << ", called by " << Printable{bare_name(frame.function)};
    return false;
  });
}

}  // namespace

void write_further_place_note(Writer& out, const Finding& finding) {
  write_short_place(start_note(out) << "a reported " << name_of(finding.kind) << " shows again at", finding);
  write_caller(out, finding.evidence[0].stack);
  out << '\n';
}

void write_end_of_notes(Writer& out, const Finding& finding) {
  start_note(out) << "that " << name_of(finding.kind)
                  << " shows at yet more places, which 'omnisan run --json' lists\n";
}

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
