#include "report/text_report.h"

#include "base/system_call.h"
#include "report/location.h"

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

void write_place(Writer& out, const SourceFrame& frame) {
  if (frame.line != 0) {
    out << frame.file << ':' << frame.line;
  } else {
    out << '(' << (frame.module.empty() ? "<unknown module>" : frame.module) << '+' << Hex{frame.module_offset} << ')';
  }
}

void write_stack(Writer& out, std::span<const uptr> stack) {
  unsigned number = 0;
  for_each_frame(stack, [&](uptr pc, const SourceFrame& frame) {
    out << "    #" << number++ << ' ' << Hex{pc} << ' ';
    if (!frame.function.empty()) out << "in " << frame.function << ' ';
    if (is_runtime_code(pc)) {
      out << "(omnisan)\n";
      return true;
    }
    write_place(out, frame);
    if (frame.line != 0 && frame.column != 0) out << ':' << frame.column;
    if (frame.line == 0 && !frame.build_id.empty()) {
      out << " (BuildId: ";
      for (const u8 byte : frame.build_id) out.put_digits(byte, 16, 2);
      out << ')';
    }
    out << '\n';
    return true;
  });
}

// "FILE:LINE in FUNCTION", of the first piece of evidence that has a stack.
void write_summary_place(Writer& out, const Finding& finding) {
  const auto* first =
      std::ranges::find_if(finding.evidence, [](const Evidence& piece) { return !piece.stack.empty(); });
  if (first == finding.evidence.end()) return;
  visit_key_frame(first->stack, [&](const SourceFrame& frame) {
    write_place(out << ' ', frame);
    out << " in " << (frame.function.empty() ? "??" : frame.function);
  });
}

class EvidenceWriter {
 public:
  EvidenceWriter(Writer& out, const Finding& finding) : out_(out), finding_(finding) {}

  void write(const Evidence& piece) {
    write_heading(piece);
    out_ << (piece.stack.empty() ? "\n" : ":\n");
    write_stack(out_, piece.stack);
    if (piece.incomplete) {
      out_ << "    (The callers and locks have left the thread's trace. A larger history_size in OMNISAN_OPTIONS "
              "brings them back.)\n";
    }
    out_ << '\n';
  }

 private:
  void write_heading(const Evidence& piece) {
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
        out_ << "  Code that was not instrumented wrote within " << piece.range << ". This was found " << piece.name;
        return;
      case Role::kOverlap: out_ << "  It overlaps the source " << piece.range; return;
      case Role::kStore: out_ << "  Uninitialized value was stored to memory at"; return;
      case Role::kHeapOrigin: out_ << "  Uninitialized value was created by a heap allocation"; return;
      case Role::kVariableOrigin:
        out_ << "  Uninitialized value was created by an allocation of '" << piece.name << "' in the stack frame of "
             << piece.function;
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
        write_position(piece.range) << "local variable '" << piece.name << "' of " << piece.function;
        if (piece.thread != kNoThread) out_ << " in " << thread;
        return write_declaration(piece);
      case Role::kGlobalVariable:
        write_position(piece.range) << "global variable '" << piece.name << "' of " << piece.function;
        return write_declaration(piece);
      case Role::kThreadStack:
        out_ << "  " << Hex{finding_.address} << " is located in the stack or thread-local storage of " << thread;
        return;
      case Role::kStackExhausted:
        out_ << "  The " << piece.range.size() / kKiB << " KiB stack of " << thread << " ran out";
        return;
      case Role::kLockTaken: out_ << "  Lock " << Hex{piece.range.begin} << " was taken by " << thread; return;
      case Role::kThreadCreated:
        out_ << "  Thread T" << piece.thread;
        if (piece.name != nullptr) out_ << " '" << piece.name << '\'';
        out_ << " was created by " << ThreadName{piece.other_thread};
        return;
      case Role::kLockOrdered:
        out_ << "  While that was held, lock " << Hex{piece.range.begin} << " was taken by " << thread;
        return;
      case Role::kLockAwaited:
        if (piece.range.begin == 0) {
          out_ << "  The end of " << ThreadName{piece.other_thread};
        } else {
          out_ << "  Lock " << Hex{piece.range.begin} << ", held by " << ThreadName{piece.other_thread} << ',';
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
      case Role::kRemark:
        out_ << "  " << piece.name;
        if (piece.line != 0) out_ << ", at " << piece.file << ':' << piece.line;
        if (piece.thread != kNoThread) out_ << ", in " << thread;
        return;
    }
  }

  void write_access(const Evidence& piece) {
    const bool earlier = piece.role == Role::kEarlierAccess;
    const bool first_word = !earlier && !piece.atomic;
    out_ << "  " << (earlier ? "Previous " : "")
         << (!piece.atomic ? ""
             : earlier     ? "atomic "
                           : "Atomic ")
         << (piece.writes ? first_word ? "Write" : "write"
             : first_word ? "Read"
                          : "read");
    if (piece.range.size() != 0) out_ << " of size " << piece.range.size();  // a fault does not tell it
    out_ << " at " << Hex{piece.range.begin};
    if (piece.name != nullptr) out_ << " in " << piece.name;
    out_ << " by " << ThreadName{piece.thread};
    if (finding_.kind != Kind::kDataRace || piece.incomplete) return;
    out_ << " (locks held:" << (piece.locks.empty() ? " none" : "");
    for (const HeldLock& lock : piece.locks) out_ << ' ' << Hex{lock.address} << (lock.shared ? " for reading" : "");
    out_ << ')';
  }

  Writer& write_position(Range object) {
    const uptr address = finding_.address;
    out_ << "  " << Hex{address} << " is located ";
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
    if (piece.line != 0) out_ << ", declared at " << piece.file << ':' << piece.line;
  }

  Writer& out_;
  const Finding& finding_;
};

}  // namespace

void write_report(Writer& out, const Finding& finding) {
  out << "==" << process_id() << "==ERROR: OmniSanitizer: " << name_of(finding.kind);
  if (finding.address != 0) out << " on address " << Hex{finding.address};
  out << '\n';
  EvidenceWriter writer(out, finding);
  for (const Evidence& piece : finding.evidence) writer.write(piece);
  out << "SUMMARY: OmniSanitizer: " << name_of(finding.kind);
  write_summary_place(out, finding);
  out << '\n';
}

void write_repeat_note(Writer& out, const Finding& finding) {
  out << "==" << process_id() << "==NOTE: OmniSanitizer: a reported " << name_of(finding.kind) << " shows again at";
  write_summary_place(out, finding);
  out << '\n';
}

}  // namespace omnisan
