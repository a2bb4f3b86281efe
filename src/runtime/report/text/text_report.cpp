#include "report/text/text_report.h"

#include "base/log.h"
#include "base/system_call.h"
#include "report/location.h"
#include "report/names.h"
#include "report/startup.h"
#include "report/text/remarks.h"
#include "report/text/short_path.h"
#include "report/text/stack_text.h"
#include "report/text/style.h"

namespace omnisan {
namespace {

struct ThreadName {
  ThreadId id;
};

Writer& operator<<(Writer& out, ThreadName thread) {
  if (thread.id == kNoThread) return out << "an unknown thread";
  return out << (thread.id == 0 ? "main thread T" : "thread T") << thread.id;
}

struct Bytes {
  usize count;
};

Writer& operator<<(Writer& out, Bytes bytes) { return out << bytes.count << (bytes.count == 1 ? " byte" : " bytes"); }

Writer& operator<<(Writer& out, Range range) { return out << '[' << Hex{range.begin} << ',' << Hex{range.end} << ')'; }

template <typename Path>
void write_place(Writer& out, const SourceFrame& frame) {
  if (frame.line != 0) {
    out << Path{frame.file} << ':' << frame.line;
  } else {
    write_module_offset(out, frame);
  }
}

// Tools such as CTest count the first lines of the one sanitizer that they were told of, and any leak's own heading.
void write_first_line(Writer& out, const Finding& finding) {
  const std::string_view style = finding.kind == Kind::kLeak ? "omnisan" : options.heading;
  const std::string_view kind = name_of(finding.kind);
  out << "==" << process_id() << "==";
  if (style == "tsan") {
    out << "WARNING: ThreadSanitizer: " << kind << " (pid=" << process_id() << ')';
  } else if (style == "msan") {
    out << "WARNING: MemorySanitizer: " << kind;
  } else if (style == "ubsan") {
    out << "runtime error: " << kind;
  } else {
    out << (style == "asan" ? "ERROR: AddressSanitizer: " : "ERROR: OmniSanitizer: ") << kind;
    if (finding.address != 0 || style == "asan") out << " on address " << Hex{finding.address};
  }
}

// "FILE:LINE in FUNCTION", of the first piece of evidence that has a stack.
template <typename Path>
void write_summary_place(Writer& out, const Finding& finding) {
  // Its stack is only the loader's.
  if (finding.kind == Kind::kOdrViolation) {
    const Evidence& variable = finding.evidence[1];
    if (variable.line != 0) out << ' ' << Path{variable.file} << ':' << variable.line;
    out << " in " << SourceName{variable.name};
    return;
  }
  const auto* first =
      std::ranges::find_if(finding.evidence, [](const Evidence& piece) { return !piece.stack.empty(); });
  if (first == finding.evidence.end()) return;
  visit_key_frame(first->stack, [&](const SourceFrame& frame) {
    write_place<Path>(out << ' ', frame);
    out << " in " << SourceName{frame.function.empty() ? "??" : frame.function};
  });
}

struct LockName {
  const Finding& finding;
  uptr address;
};

// The address follows a name that other locks have too: that of a member of a heap object, or of a local in two
// threads.
Writer& operator<<(Writer& out, LockName lock) {
  const MemoryName* name = lock.finding.name_at(lock.address);
  if (name == nullptr || name->offset != 0) return out << Hex{lock.address};
  const auto is_namesake = [&](const MemoryName& other) { return std::string_view(other.text) == name->text; };
  out << SourceName{name->text};
  if (name->extent == MemoryName::Extent::kPartOfBlock || std::ranges::count_if(lock.finding.names, is_namesake) > 1)
    out << " at " << Hex{lock.address};
  return out;
}

class HeadingWriter {
 public:
  HeadingWriter(Writer& out, const Finding& finding) : out_(out), finding_(finding) {}

  void write(const Evidence& piece) {
    const ThreadName thread{piece.thread};
    switch (piece.role) {
      case Role::kAccess:
      case Role::kEarlierAccess: return write_access(piece);
      case Role::kUse:
        if (piece.name == nullptr) {
          out_ << "  Uninitialized value was used by " << thread;
        } else {
          out_ << "  Uninitialized bytes at offset " << finding_.address - piece.range.begin << " of " << piece.range
               << " were read by " << piece.name << " in " << thread;
        }
        return;
      case Role::kRelease:
        out_ << "  Call of " << piece.name << " on " << Hex{piece.range.begin};
        if (!piece.range.empty()) out_ << " with size " << piece.range.size();
        if (piece.alignment != 0) out_ << " with alignment " << piece.alignment;
        out_ << " by " << thread;
        return;
      case Role::kForeignWrite:
        out_ << "  Code that was not instrumented wrote within " << piece.range << ". This was found "
             << name_or_remark(piece);
        return;
      case Role::kOverlap: out_ << "  It overlaps the source " << piece.range; return;
      case Role::kStore:
        out_ << (piece.stack.empty()
                     ? "  Some stores are left out here. origin_history_size=0 in OMNISAN_OPTIONS keeps more."
                     : "  Uninitialized value was stored to memory at");
        return;
      case Role::kHeapOrigin: out_ << "  Uninitialized value was created by a heap allocation"; return;
      case Role::kVariableOrigin:
        out_ << "  Uninitialized value was created by an allocation of '" << piece.name << "' in the stack frame of "
             << SourceName{piece.function};
        return write_declaration(piece);
      case Role::kMarkedOrigin: out_ << "  Memory was marked as uninitialized"; return;
      case Role::kUnknownOrigin:
        out_ << "  The value's origin is unknown: the optimizer may have removed the variable. -O0 names it.";
        return;
      case Role::kHeapBlock:
        write_position(piece.range) << "heap block " << piece.range;
        if (piece.alignment != 0) out_ << " with alignment " << piece.alignment;
        out_ << ", allocated with " << piece.name << " by " << thread;
        return;
      case Role::kFreed: out_ << "  The block was freed by " << thread; return;
      case Role::kEarlierOwner:
        out_ << "  Earlier, the address belonged to the " << piece.range.size() << "-byte heap block " << piece.range
             << ", allocated by " << thread;
        return;
      case Role::kLocalVariable:
        write_position(piece.range) << "local variable '" << piece.name << "' of " << SourceName{piece.function};
        if (piece.thread != kNoThread) out_ << " in " << thread;
        return write_declaration(piece);
      case Role::kGlobalVariable:
        write_position(piece.range) << "global variable '" << piece.name << "' of " << ShortPath{piece.function};
        return write_declaration(piece);
      case Role::kThreadStack:
        out_ << "  " << Hex{finding_.address} << " is located in the stack or thread-local storage of " << thread;
        return;
      case Role::kStackExhausted:
        out_ << "  The " << piece.range.size() / kKiB << " KiB stack of " << thread << " ran out";
        return;
      case Role::kLockTaken: out_ << "  Lock " << lock(piece.range.begin) << " was taken by " << thread; return;
      case Role::kThreadCreated:
        out_ << "  Thread T" << piece.thread;
        if (piece.name != nullptr) out_ << " '" << piece.name << '\'';
        out_ << " was created by " << ThreadName{piece.other_thread};
        return;
      case Role::kLockOrdered:
        out_ << "  While that was held, lock " << lock(piece.range.begin) << " was taken by " << thread;
        return;
      case Role::kLockAwaited:
        if (piece.range.begin == 0) {
          out_ << "  The end of " << ThreadName{piece.other_thread};
        } else {
          out_ << "  Lock " << lock(piece.range.begin) << ", held by " << ThreadName{piece.other_thread} << ',';
        }
        out_ << " is waited for by " << thread;
        return;
      case Role::kDescriptor:
        out_ << "  Location is file descriptor " << piece.number << ", opened by " << thread;
        return;
      case Role::kLeaked:
        out_ << (piece.indirect ? "  Indirect" : "  Direct") << " leak of " << Bytes{piece.range.size()} << " in "
             << piece.number << (piece.number == 1 ? " block" : " blocks") << " allocated from";
        return;
      case Role::kMoreLeaked:
        out_ << "  Smaller indirect leaks from other stacks: " << piece.range.size() << " bytes in " << piece.number
             << (piece.number == 1 ? " block" : " blocks");
        return;
      case Role::kRemark:
        out_ << "  " << name_or_remark(piece);
        if (piece.number != 0) out_ << ' ' << piece.number;
        if (piece.line != 0) out_ << ", at " << ShortPath{piece.file} << ':' << piece.line;
        if (piece.thread != kNoThread) out_ << ", in " << thread;
        return;
    }
  }

 private:
  LockName lock(uptr address) const { return {finding_, address}; }

  void write_access(const Evidence& piece) {
    const bool earlier = piece.role == Role::kEarlierAccess;
    if (finding_.kind == Kind::kDataRace && finding_.address == 0) {
      out_ << "  The file descriptor was " << (earlier ? "previously " : "") << (piece.writes ? "closed" : "used")
           << " by " << ThreadName{piece.thread};
      return;
    }
    const bool first_word = !earlier && !piece.atomic;
    out_ << "  " << (earlier ? "Previous " : "")
         << (!piece.atomic ? ""
             : earlier     ? "atomic "
                           : "Atomic ")
         << (piece.writes ? first_word ? "Write" : "write"
             : first_word ? "Read"
                          : "read");
    if (!piece.range.empty()) out_ << " of size " << piece.range.size();  // a fault does not tell it
    out_ << " at " << Hex{piece.range.begin};
    if (const char* name = name_or_remark(piece)) out_ << " in " << name;
    out_ << " by " << ThreadName{piece.thread};
    if (finding_.kind != Kind::kDataRace || piece.incomplete) return;
    out_ << " (locks held:" << (piece.locks.empty() ? " none" : "");
    for (const HeldLock& held : piece.locks)
      out_ << (&held == piece.locks.begin() ? " " : ", ") << lock(held.address) << (held.shared ? " for reading" : "");
    out_ << ')';
  }

  Writer& write_position(Range object) {
    const uptr address = finding_.address;
    out_ << "  " << Hex{address};
    const MemoryName* name = finding_.name_at(address);
    if (name != nullptr && name->object == object.begin && name->extent != MemoryName::Extent::kVariable) {
      if (object.contains(address)) {
        out_ << " is ";
        if (name->offset != 0) out_ << Bytes{name->offset} << " inside ";
        return out_ << SourceName{name->text} << ", in the " << object.size() << "-byte ";
      }
      out_ << " (" << SourceName{name->text} << ')';
    }
    out_ << " is located ";
    if (address < object.begin) {
      out_ << Bytes{object.begin - address} << " before";
    } else if (address >= object.end) {
      out_ << Bytes{address - object.end} << " after";
    } else {
      out_ << Bytes{address - object.begin} << " inside";
    }
    return out_ << " the " << object.size() << "-byte ";
  }

  void write_declaration(const Evidence& piece) {
    if (piece.line != 0) out_ << ", declared at " << ShortPath{piece.file} << ':' << piece.line;
  }

  Writer& out_;
  const Finding& finding_;
};

}  // namespace

void write_heading(Writer& out, const Finding& finding, const Evidence& piece) {
  HeadingWriter(out, finding).write(piece);
}

void write_report(Writer& out, const Finding& finding) {
  const Colors colors = Colors::of_log();
  write_first_line(out << colors.error, finding);
  out << colors.plain << '\n';
  for (const Evidence& piece : finding.evidence) {
    Text heading;
    write_heading(heading, finding, piece);
    out << colors.heading << Printable{heading.view()} << (piece.stack.empty() ? "" : ":") << colors.plain << '\n';
    write_stack(out, piece.stack);
    if (piece.incomplete && piece.remark == Remark::kNone) {
      out << "    (The callers and locks have left the thread's trace. A larger history_size in OMNISAN_OPTIONS "
             "brings them back.)\n";
    }
    out << '\n';
  }
  if (finding.unconfirmed_by != nullptr)
    out << "  This race is unconfirmed: " << Printable{finding.unconfirmed_by} << " may order the accesses.\n\n";
}

void write_summary(Writer& out, const Finding& finding) {
  out << "SUMMARY: OmniSanitizer: " << name_of(finding.kind);
  write_summary_place<WholePath>(out, finding);
}

void write_short_place(Writer& out, const Finding& finding) { write_summary_place<ShortPath>(out, finding); }

}  // namespace omnisan
