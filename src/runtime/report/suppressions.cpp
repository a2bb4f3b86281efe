#include "report/suppressions.h"

#include "base/log.h"
#include "base/system_call.h"
#include "report/fingerprint.h"
#include "report/location.h"
#include "report/names.h"

namespace omnisan {
namespace {

OMNISAN_GLOBAL Vector<Suppression> entries;

bool is_access(const Finding& finding, const Evidence& piece) {
  return &piece == finding.evidence.begin() || piece.role == Role::kEarlierAccess;
}

// The message of a failed check starts with its name in -fsanitize=, which is mostly UBSan's type for it too.
bool is_type_of_check(std::string_view type, const Evidence& piece) {
  std::string_view message = piece.name != nullptr ? piece.name : "";
  const std::string_view check = take_until(message, ":");
  return type == "undefined" || type == check || (type == "invalid-builtin-use" && check == "builtin") ||
         (type == "nullability-assign" && check == "null" && message.starts_with(" _Nonnull"));
}

// Whether the entry looks at this piece at all.
bool reaches(const Suppression& entry, const Finding& finding, const Evidence& piece) {
  if (!entry.covers(finding.kind)) return false;
  // What is lost through a leaked block does not excuse the leak.
  if (finding.kind == Kind::kLeak && &piece != finding.evidence.begin()) return false;
  switch (entry.scope) {
    case Scope::kAnywhere:
      return piece.role != Role::kThreadCreated && piece.role != Role::kEarlierOwner &&
             piece.remark != Remark::kHeldBack;
    case Scope::kRace:
      return is_access(finding, piece) || piece.role == Role::kThreadCreated || piece.role == Role::kGlobalVariable;
    case Scope::kTopFrame:
    case Scope::kCallingModule: return is_access(finding, piece);
    case Scope::kLibraryFunction:
    case Scope::kViaFunction:
    case Scope::kViaModule: return piece.role == Role::kAccess && piece.name != nullptr;
    case Scope::kVariable: return piece.role == Role::kGlobalVariable;
    case Scope::kFailedCheck: return &piece == finding.evidence.begin() && is_type_of_check(entry.type, piece);
    case Scope::kDynamicType: return &piece == finding.evidence.begin();
    case Scope::kFingerprint: break;
  }
  return false;
}

bool matches_names(const Suppression& entry, const Evidence& piece) {
  const auto matches = [&](const char* text) { return text != nullptr && matches_pattern(entry.pattern, text); };
  if (entry.scope == Scope::kLibraryFunction || entry.scope == Scope::kVariable) return matches(piece.name);
  if (entry.scope == Scope::kFailedCheck) return matches(piece.file);
  if (entry.scope == Scope::kDynamicType) return matches(piece.function);
  if (entry.scope != Scope::kAnywhere && entry.scope != Scope::kRace) return false;
  const bool is_variable =
      piece.role == Role::kLocalVariable || piece.role == Role::kGlobalVariable || piece.role == Role::kVariableOrigin;
  return ((is_variable || piece.role == Role::kAccess) && matches(piece.name)) || matches(piece.function) ||
         matches(piece.file);
}

// `is_top`: no frame before it lies outside the runtime.
bool matches_frame(const Suppression& entry, const SourceFrame& frame, bool is_top) {
  const auto matches = [&](std::string_view text) { return matches_pattern(entry.pattern, text); };
  switch (entry.scope) {
    case Scope::kLibraryFunction:
    case Scope::kDynamicType: return false;
    case Scope::kViaFunction: return matches(frame.function);
    case Scope::kViaModule: return matches(frame.module);
    case Scope::kCallingModule: return is_top && matches(frame.module);
    default:
      return (is_top || (entry.scope != Scope::kTopFrame && entry.scope != Scope::kFailedCheck)) &&
             (matches(frame.function) || matches(frame.file) || matches(frame.module));
  }
}

// Each frame is looked up once, however many entries there are.
Suppression* find_for_piece(const Finding& finding, const Evidence& piece) {
  Vector<Suppression*> candidates;
  for (Suppression& entry : entries) {
    if (!reaches(entry, finding, piece)) continue;
    if (matches_names(entry, piece)) return &entry;
    candidates.push_back(&entry);
  }
  if (candidates.empty()) return nullptr;
  Suppression* found = nullptr;
  bool is_top = true;
  for_each_frame(piece.stack, [&](uptr pc, const SourceFrame& frame) {
    // The runtime's own files and path must not match a pattern that was meant for the program's.
    const SourceFrame shown = is_runtime_code(pc) ? SourceFrame{.function = frame.function} : frame;
    for (Suppression* entry : candidates) {
      if (found == nullptr && matches_frame(*entry, shown, is_top)) found = entry;
    }
    is_top &= is_runtime_code(pc);
    return found == nullptr;
  });
  return found;
}

Suppression* find_by_fingerprint(const Finding& finding) {
  FixedText<16> v1;
  FixedText<16> v2;
  for (Suppression& entry : entries) {
    if (entry.scope != Scope::kFingerprint) continue;
    if (v1.view().empty()) {
      const Fingerprints fingerprints = fingerprints_of(finding);
      v1 << fingerprints.v1;
      v2 << fingerprints.v2;
    }
    if (entry.pattern == v1.view() || entry.pattern == v2.view()) return &entry;
  }
  return nullptr;
}

}  // namespace

void add_suppressions(std::string_view text, std::string_view source, Writer& problems) {
  parse_suppressions(text, source, entries, problems);
}

void add_suppression_file(const char* path, Writer& problems) {
  if (std::ranges::count(entries, path, &Suppression::file) != 0) return;  // several variables may name one file
  Text text;
  if (read_file(path, text)) return add_suppressions(text.view(), path, problems);
  Text program;
  write_program_path(program);
  Text beside;
  beside << std::string_view(program.view().begin(), program.view().rfind('/') + 1) << path;
  if (path[0] != '/' && read_file(beside.c_str(), text)) return add_suppressions(text.view(), beside.view(), problems);
  problems << "cannot read the suppression file '" << path << "'\n";
}

Suppression* find_suppression(const Finding& finding) {
  Suppression* found = find_by_fingerprint(finding);
  for (const Evidence& piece : finding.evidence) {
    if (found == nullptr) found = find_for_piece(finding, piece);
  }
  return found;
}

void describe_suppressions(Writer& out) {
  for (const Suppression& entry : entries) {
    out << "==" << process_id() << "==NOTE: OmniSanitizer: " << entry.file << ':' << entry.line << ": " << entry.type
        << ':' << Printable{entry.pattern};
    if (entry.uses == 0) {
      out << " is unused\n";
    } else {
      out << " matched " << entry.uses << (entry.uses == 1 ? " finding\n" : " findings\n");
    }
  }
}

}  // namespace omnisan
