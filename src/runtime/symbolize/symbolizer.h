// Turns addresses in files into readable frames and variables. Both this process's own symbolization and the
// `omnisan symbolize` command are built on it.
#pragma once

#include "symbolize/binary.h"
#include "symbolize/symbolize.h"

namespace omnisan {

struct SymbolizerOptions {
  std::span<const std::string_view> debug_directories;  // searched before /usr/lib/debug
  bool demangle = true;
};

// For one thread at a time, on a large stack. It keeps what it has read until it is destroyed.
class Symbolizer {
 public:
  explicit Symbolizer(const SymbolizerOptions& options = {})
      : options_(options),
        finder_(arena_, options.debug_directories),
        found_(arena_),
        frames_(arena_),
        paths_(arena_) {}

  Arena& arena() { return arena_; }

  // `file` may be null. The result is null only if there is no memory.
  Binary* add_binary(ElfFile* file, Bytes build_id);

  // The results hold until the next question, and say nothing of the module.
  // Frames come innermost first, and there are none if nothing is known.
  std::span<const SourceFrame> find_code(Binary& binary, u64 address);
  std::optional<GlobalVariable> find_data(Binary& binary, u64 address);

 private:
  // Demangling takes longer than all the rest of a frame, so each name is kept, by where its mangled form lies.
  struct KnownName {
    uptr mangled;
    std::string_view readable;
    KnownName* next;
  };

  std::string_view readable_name(std::string_view name, const dwarf::Entry& function);
  std::string_view full_path(const dwarf::SourceFile& file);

  SymbolizerOptions options_;
  Arena arena_;
  DebugFileFinder finder_;
  List<dwarf::Frame> found_;
  List<SourceFrame> frames_;
  List<char> paths_;
  KnownName* known_names_[1024] = {};
};

}  // namespace omnisan
