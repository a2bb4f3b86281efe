#include "report/json_record.h"

#include <sys/utsname.h>

#include <ctime>

#include "base/log.h"
#include "base/system_call.h"
#include "report/location.h"
#include "report/names.h"
#include "report/text/remarks.h"
#include "report/text/source_lines.h"
#include "report/text/text_report.h"

namespace omnisan {
namespace {

// The length of the character that `text` starts with, or zero if that is not UTF-8.
usize character_length(std::string_view text) {
  constexpr u32 kLeastOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto length = static_cast<usize>(std::countl_one(static_cast<u8>(text[0])));
  if (length == 0) return 1;
  if (length == 1 || length > std::min<usize>(4, text.size())) return 0;
  u32 code = static_cast<u8>(text[0]) & (0x7f >> length);
  for (usize index = 1; index < length; ++index) {
    if ((text[index] & 0xc0) != 0x80) return 0;
    code = code << 6 | (text[index] & 0x3f);
  }
  return code >= kLeastOfLength[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

// An object or an array, which closes when this goes out of scope.
class Group {
 public:
  Group(Writer& out, std::string_view brackets) : out_(out), closing_(brackets[1]) { out_ << brackets[0]; }
  ~Group() { out_ << closing_; }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  Writer& item() { return out_ << (std::exchange(is_empty_, false) ? "" : ","); }
  Writer& member(std::string_view name) { return item() << '"' << name << "\":"; }

  // These leave out what is empty, zero or false.
  void text(std::string_view name, std::string_view value) {
    if (!value.empty()) member(name) << JsonString{value};
  }
  void text(std::string_view name, const char* value) { text(name, std::string_view(value != nullptr ? value : "")); }
  void number(std::string_view name, u64 value) {
    if (value != 0) member(name) << value;
  }
  void flag(std::string_view name, bool value) {
    if (value) member(name) << "true";
  }
  // As text, since many readers of JSON keep only 53 bits of a number.
  void address(std::string_view name, uptr value) {
    if (value != 0) member(name) << '"' << Hex{value} << '"';
  }

 private:
  Writer& out_;
  char closing_;
  bool is_empty_ = true;
};

void write_json_frame(Writer& out, uptr pc, const SourceFrame& frame) {
  Group object(out, "{}");
  object.text("function", frame.function);
  if (is_runtime_code(pc)) return object.flag("runtime", true);
  object.text("file", frame.file);
  object.number("line", frame.line);
  object.number("column", frame.column);
  object.flag("inlined", frame.inlined);
  object.flag("user", is_user_code(frame));
  object.text("module", frame.module);
  object.address("offset", frame.module_offset);
  if (frame.line != 0 || frame.build_id.empty()) return;
  object.member("build_id") << '"';
  for (const u8 byte : frame.build_id) out.put_digits(byte, 16, 2);
  out << '"';
}

void write_json_place(Writer& out, const SourceFrame& frame) {
  constexpr u32 kContextLines = 2;
  Group object(out, "{}");
  object.text("function", frame.function);
  object.text("file", frame.file);
  object.number("line", frame.line);
  object.number("column", frame.column);
  object.text("module", frame.module);
  Group lines(object.member("source"), "[]");
  for_each_source_line(frame, kContextLines, [&](u32 number, std::string_view text) {
    lines.item() << "{\"line\":" << number << ",\"text\":" << JsonString{text} << '}';
  });
}

const char* source_name(const Finding& finding, uptr address) {
  const MemoryName* name = finding.name_at(address);
  return name != nullptr ? name->text : nullptr;
}

void write_locks(Writer& out, const Finding& finding, const Evidence& piece) {
  Group locks(out, "[]");
  for (const HeldLock& lock : piece.locks) {
    Group object(locks.item(), "{}");
    object.address("address", lock.address);
    object.text("source_name", source_name(finding, lock.address));
    object.flag("shared", lock.shared);
  }
}

void write_evidence(Writer& out, const Finding& finding, const Evidence& piece) {
  Group object(out, "{}");
  object.text("role", name_of(piece.role));
  Text heading;
  write_heading(heading, finding, piece);
  object.text("message", trim(heading.view()));
  if (piece.thread != kNoThread) object.member("thread") << piece.thread;
  if (piece.other_thread != kNoThread) object.member("other_thread") << piece.other_thread;
  if (piece.role == Role::kMoreLeaked) object.text("name", trim(heading.view()));
  object.text("name", name_or_remark(piece));
  if (piece.role != Role::kLeaked) object.address("address", piece.range.begin);
  object.number("size", piece.range.size());
  object.number("number", piece.number);
  object.flag("writes", piece.writes);
  object.flag("atomic", piece.atomic);
  object.flag("indirect", piece.indirect);
  object.flag("incomplete", piece.incomplete);
  if (!piece.locks.empty()) write_locks(object.member("locks"), finding, piece);

  if (piece.stack.empty() && piece.file != nullptr && piece.line != 0) {
    const bool has_function = piece.function != nullptr && piece.role != Role::kGlobalVariable;
    write_json_place(object.member("place"),
                     {.function = has_function ? piece.function : "", .file = piece.file, .line = piece.line});
  }
  visit_key_frame(piece.stack, [&](const SourceFrame& frame) { write_json_place(object.member("place"), frame); });
  Group frames(object.member("frames"), "[]");
  for_each_frame(piece.stack, [&](uptr pc, const SourceFrame& frame) {
    write_json_frame(frames.item(), pc, frame);
    return true;
  });
}

void write_fingerprints(Writer& out, Fingerprints fingerprints) {
  out << R"({"v1":")" << fingerprints.v1 << R"(","v2":")" << fingerprints.v2 << "\"}";
}

void write_process(Writer& out) {
  Group object(out, "{}");
  object.number("pid", process_id());
  utsname system{};
  kernel::uname(&system);
  object.text("host", system.nodename);
  Text text;
  write_program_path(text);
  object.text("program", text.view());
  text.clear();
  read_file("/proc/self/cmdline", text);
  Group arguments(object.member("arguments"), "[]");
  for (std::string_view rest = text.view(); !rest.empty();) arguments.item() << JsonString{take_until(rest, {"\0", 1})};
}

}  // namespace

std::string_view name_of(Role role) {
  switch (role) {
    case Role::kAccess: return "access";
    case Role::kEarlierAccess: return "earlier-access";
    case Role::kUse: return "use";
    case Role::kRelease: return "release";
    case Role::kForeignWrite: return "foreign-write";
    case Role::kOverlap: return "overlap";
    case Role::kStore: return "store";
    case Role::kHeapOrigin: return "heap-origin";
    case Role::kVariableOrigin: return "variable-origin";
    case Role::kMarkedOrigin: return "marked-origin";
    case Role::kUnknownOrigin: return "unknown-origin";
    case Role::kHeapBlock: return "heap-block";
    case Role::kFreed: return "freed";
    case Role::kEarlierOwner: return "earlier-owner";
    case Role::kLocalVariable: return "local-variable";
    case Role::kGlobalVariable: return "global-variable";
    case Role::kThreadStack: return "thread-stack";
    case Role::kStackExhausted: return "stack-exhausted";
    case Role::kLockTaken: return "lock-taken";
    case Role::kThreadCreated: return "thread-created";
    case Role::kLockOrdered: return "lock-ordered";
    case Role::kLockAwaited: return "lock-awaited";
    case Role::kDescriptor: return "descriptor";
    case Role::kLeaked: return "leaked";
    case Role::kMoreLeaked:
    case Role::kRemark: break;
  }
  return "remark";
}

Writer& operator<<(Writer& out, JsonString string) {
  out << '"';
  for (std::string_view rest = string.text; !rest.empty();) {
    const usize length = character_length(rest);
    if (length == 0) {
      out << "\\ufffd";
    } else if (static_cast<u8>(rest[0]) < ' ') {
      (out << "\\u").put_digits(static_cast<u8>(rest[0]), 16, 4);
    } else {
      out << (rest[0] == '"' || rest[0] == '\\' ? "\\" : "") << std::string_view(rest.begin(), length);
    }
    rest.remove_prefix(std::max<usize>(length, 1));
  }
  return out << '"';
}

void write_json_record(Writer& out, const Finding& finding, const Verdict& verdict) {
  {
    Group object(out, "{}");
    object.text("format", verdict.is_unconfirmed ? "omnisan-unconfirmed" : "omnisan-finding");
    object.number("version", 1);
    object.text("kind", name_of(finding.kind));
    write_fingerprints(object.member("fingerprints"), verdict.fingerprints);
    if (verdict.repeat_of) write_fingerprints(object.member("repeat_of"), *verdict.repeat_of);
    if (const Suppression* entry = verdict.suppression) {
      Group suppression(object.member("suppressed_by"), "{}");
      suppression.text("type", entry->type);
      suppression.text("pattern", entry->pattern);
      suppression.text("file", entry->file);
      suppression.number("line", entry->line);
    }
    object.text("unconfirmed_by", finding.unconfirmed_by);
    object.address("address", finding.address);
    object.text("source_name", source_name(finding, finding.address));
    timespec now{};
    kernel::clock_gettime(CLOCK_REALTIME, &now);
    object.number("time", now.tv_sec);
    write_process(object.member("process"));
    Group evidence(object.member("evidence"), "[]");
    for (const Evidence& piece : finding.evidence) write_evidence(evidence.item(), finding, piece);
  }
  out << '\n';
}

}  // namespace omnisan
