// Everything that `omnisan mem` can say about a process at one moment, as data.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "track/file_format.h"

namespace omnisan::mem {

// What one category, one call site or the whole process holds.
struct Usage {
  i64 live_bytes = 0;
  i64 live_count = 0;
  i64 peak_bytes = 0;  // for a call site, what it held at the heap's peak
  i64 total_bytes = 0;
  i64 total_count = 0;
  i64 short_lived_count = 0;
  i64 mapped_bytes = 0;
  i64 mapped_count = 0;
  i64 mapped_resident_bytes = 0;
  i64 mapped_inaccessible_bytes = 0;

  Usage& operator+=(const Usage& other);
  Usage& operator-=(const Usage& other);
  bool operator==(const Usage&) const = default;
};

struct UsageField {
  const char* name;
  i64 Usage::* member;
};
inline constexpr UsageField kUsageFields[] = {
    {"live_bytes", &Usage::live_bytes},
    {"live_count", &Usage::live_count},
    {"peak_bytes", &Usage::peak_bytes},
    {"total_bytes", &Usage::total_bytes},
    {"total_count", &Usage::total_count},
    {"short_lived_count", &Usage::short_lived_count},
    {"mapped_bytes", &Usage::mapped_bytes},
    {"mapped_count", &Usage::mapped_count},
    {"mapped_resident_bytes", &Usage::mapped_resident_bytes},
    {"mapped_inaccessible_bytes", &Usage::mapped_inaccessible_bytes},
};

// Every byte of the address space belongs to one part.
enum class Part { kHeap, kMappings, kStacks, kModules, kFiles, kShadow, kSanitizer, kTracker, kUnexplained };

struct PartName {
  const char* key;
  const char* title;
};
inline constexpr PartName kPartNames[] = {
    {"heap", "Heap"},
    {"mappings", "Mappings"},
    {"stacks", "Thread stacks"},
    {"modules", "Code and static data"},
    {"files", "Other files"},
    {"shadow", "Sanitizer shadow"},
    {"sanitizer", "Sanitizer records"},
    {"tracker", "Tracker"},
    {"unexplained", "Unexplained"},
};
inline constexpr usize kPartCount = std::size(kPartNames);

struct Extent {
  i64 reserved_bytes = 0;
  i64 resident_bytes = 0;
};

// A figure, and how it differs from the baseline if there is one.
template <typename Figure>
struct Compared {
  Figure now{};
  Figure change{};
};

struct Category : Compared<Usage> {
  std::string name;
  track::CategoryKind kind = track::CategoryKind::kModule;

  bool is_pool() const { return kind == track::CategoryKind::kPool; }
};

// What was counted without a stack, as all is in summary mode, forms one site for each category.
struct Site : Compared<Usage> {
  track::Owner id = 0;
  u32 category = 0;
  StackId stack = 0;
};

struct Module {
  std::string path;
  std::vector<u8> build_id;
};

// One stretch of the address space.
struct Area {
  Range range;
  std::string permissions;
  Part part = Part::kUnexplained;
  std::string path;
  track::Owner owner = 0;  // of a mapping
  i64 resident_bytes = 0;
};

enum class State { kRunning, kExited, kKilled, kReplaced };

struct Snapshot {
  int pid = 0;
  std::string command;
  State state = State::kRunning;
  track::Mode mode = track::Mode::kSummary;
  u64 began_unix_ns = 0;
  u64 start_ticks = 0;
  u64 milliseconds = 0;  // since tracking began; for a process that has gone, until its last sample
  std::string allocator;
  std::vector<std::string> notes;  // what is not seen

  bool has_resident = false;  // only the kernel knows what is resident, and only while the process runs
  u32 thread_count = 0;
  i64 quarantine_bytes = 0;
  std::array<Compared<Extent>, kPartCount> parts;
  Compared<Usage> total;  // without the pools
  std::vector<Category> categories;
  std::vector<Site> sites;
  std::vector<Area> areas;
  std::vector<track::Sample> timeline;  // never empty

  struct StackNode {
    u64 frame;
    StackId caller;
  };
  std::vector<StackNode> stack_nodes;
  std::vector<Module> modules;

  struct Baseline {
    std::string name;
    u64 milliseconds;
  };
  std::optional<Baseline> baseline;

  Compared<Extent>& part(Part part) { return parts[static_cast<usize>(part)]; }
  const Compared<Extent>& part(Part part) const { return parts[static_cast<usize>(part)]; }
  Compared<Extent> all_parts() const;

  // Innermost first.
  std::vector<u64> frames_of(const Site& site) const;
  const Site* find_site(track::Owner id) const;

  // The memory behind `usage`: its blocks, and as much of its mappings as is resident or, where that is not known, may
  // be.
  i64 held_bytes(const Usage& usage) const {
    return usage.live_bytes +
           (has_resident ? usage.mapped_resident_bytes : usage.mapped_bytes - usage.mapped_inaccessible_bytes);
  }
};

// Throws std::runtime_error with a message for the user.
Snapshot take_snapshot(int pid);

enum class Order { kHeld, kPeak, kTotal, kCount, kShortLived };

// The sites that have something to show, largest first; with a baseline, those that changed most.
std::vector<const Site*> rank_sites(const Snapshot& snapshot, Order order);
std::vector<const Category*> rank_categories(const Snapshot& snapshot);

const char* name_of(State state);
const char* name_of(track::Mode mode);
const char* name_of(track::CategoryKind kind);

}  // namespace omnisan::mem
