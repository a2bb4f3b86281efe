// The layout of a tracker file: the figures that a process keeps in a shared mapping and `omnisan mem` reads from
// outside. Any change to a type here needs a new kFormatVersion.
//
// The file is sparse. A table's items are complete before its size counts them, and never move, except for regions.
#pragma once

#include <array>
#include <string_view>

#include "depot/stack_depot.h"

namespace omnisan::track {

inline constexpr std::array<char, 8> kMagic = {'o', 'm', 'n', 'i', 't', 'r', 'a', 'k'};
inline constexpr u32 kFormatVersion = 2;
// Version 1 has the same layout. It lacks RegionKind::kInaccessible, and its samples are single moments.
inline constexpr u32 kOldestFormatVersion = 1;

inline constexpr u32 kMaxCategories = 512;
inline constexpr u32 kMaxTallies = 64;
inline constexpr u32 kMaxSamples = 512;
inline constexpr u32 kMaxFrames = 128;

enum class Mode : u32 { kSummary, kDetail };

// What the reader must tell the user. Bits of Header::conditions.
enum Condition : u32 {
  kHeapUnseen = 1 << 0,      // the executable defines malloc itself
  kOtherAllocator = 1 << 1,  // malloc is not glibc's, and may have entry points of its own
  kOwnersMerged = 1 << 2,    // a category, module or call site found no room, and counts under a coarser one
  kRecordsLost = 1 << 3,     // a block or a mapping found no room, and is not counted
};

// Each tally adds its changes to `published` in batches, so a peak is exact with one tally and else off by less than
// a batch for each other tally.
struct Level {
  i64 published;
  i64 peak;
};
inline constexpr i64 kBatchBytes = 32 * kKiB;

// Signed, because one tally may free what another allocated.
struct Counters {
  i64 live_bytes;
  i64 live_count;
  i64 total_bytes;
  i64 total_count;
};

// Levels that hold until the next sample. The timeline has two for each window of changes: its highest levels, and
// those that it left behind. The resident size of the latter is measured when the next window opens.
struct Sample {
  u64 milliseconds;  // since tracking began
  u64 heap;
  u64 mapped;
  u64 resident;
};
inline constexpr u64 kWindowMilliseconds = 10;

struct Header {
  std::array<char, 8> magic;  // this and the version keep their places in every version
  u32 version;
  Mode mode;
  u32 pid;
  u32 exited;          // 1 once the process has ended of its own accord
  u64 start_ticks;     // as in /proc/PID/stat, which tells this process from another with its id
  u64 began_unix_ns;   // when tracking began, which for a forked child is when its parent's did
  u64 began_clock_ms;  // the same on CLOCK_MONOTONIC
  u32 conditions;
  u32 region_version;    // odd while the regions change
  Sample latest;         // the highest levels of the last window, which is not in the timeline yet
  u64 quarantine_bytes;  // freed, and held back by the sanitizer
  char allocator[128];   // the name of the module that supplies malloc
  char command[1024];
  alignas(64) Level heap;
  u64 peak_number;  // rises with each new heap.peak
};

enum class CategoryKind : u32 { kModule, kTag, kPool };

// Category 0 takes what has no other.
struct Category {
  Level level;
  CategoryKind kind;
  char name[108];
};

// The counters of one thread at a time. The reader adds the tallies up.
struct Tally {
  Counters categories[kMaxCategories];
};

// Module 0 stands for code outside any module, whose offsets are addresses.
struct Module {
  u8 build_id_size;
  u8 build_id[39];
  char path[984];
};

// A return address that keeps its meaning after dlclose: module:16 | offset:48.
constexpr u64 make_frame(u32 module, uptr offset) { return u64{module} << 48 | offset << 16 >> 16; }
constexpr u32 module_of(u64 frame) { return frame >> 48; }
constexpr uptr offset_of(u64 frame) { return frame << 16 >> 16; }

// Whom a block or a mapping is counted for: a category, or from kMaxCategories on a call site.
using Owner = u32;
inline constexpr unsigned kOwnerBits = 20;

// One stack in one category.
struct alignas(64) Site {
  Counters counters;
  i64 bytes_at_peak;  // holds if `peak_number` is the header's; else the site has not changed since the peak
  u64 peak_number;
  i64 short_lived_count;
  StackId stack;
  u16 category;
  u16 locked;
};

constexpr Owner owner_of_site(u32 site) { return site + kMaxCategories; }
constexpr bool is_site(Owner owner) { return owner >= kMaxCategories; }
constexpr u32 site_of(Owner owner) { return owner - kMaxCategories; }

enum class RegionKind : u32 {
  kMapping,    // mapped by the program
  kHeap,       // mapped by the allocator
  kStack,      // of a running thread
  kIdleStack,  // of a thread that has ended, which glibc may keep for the next; or the sanitizer's room for locals
  kTracker,
  kShadow,        // the sanitizer's planes
  kInaccessible,  // mapped by the program with PROT_NONE and never opened since, so none of it can be resident
};

constexpr bool is_programs_mapping(RegionKind kind) {
  return kind == RegionKind::kMapping || kind == RegionKind::kInaccessible;
}

struct Region {
  Range range;
  Owner owner;
  RegionKind kind;
};

template <typename Item, u32 kCapacity>
struct alignas(kPageSize) Table {
  u32 size;
  Item items[kCapacity];

  static constexpr u32 capacity() { return kCapacity; }
  std::span<Item> used() { return {items, size}; }
  std::span<const Item> used() const { return {items, size}; }
};

struct File {
  Header header;
  Table<Category, kMaxCategories> categories;
  Table<Tally, kMaxTallies> tallies;
  Table<Sample, kMaxSamples> timeline;
  Table<Module, 4096> modules;
  // Disjoint, and the highest first: the kernel maps downwards, so most new ones go at the end.
  Table<Region, 1 << 18> regions;
  // A file in summary mode ends here.
  Table<StackDepot::Node, 1 << 22> stack_nodes;
  Table<Site, (1 << kOwnerBits) - kMaxCategories> sites;
};

constexpr usize file_size(Mode mode) { return mode == Mode::kDetail ? sizeof(File) : offsetof(File, stack_nodes); }

// Visits the tables that the file has in its mode, each before those that its items refer to.
template <typename Visit>
void for_each_table(File& file, Visit visit) {
  visit(file.regions);
  if (file.header.mode == Mode::kDetail) {
    visit(file.sites);
    visit(file.stack_nodes);
  }
  visit(file.modules);
  visit(file.timeline);
  visit(file.tallies);
  visit(file.categories);
}

// The text in a field, which a damaged file may leave without a terminator.
template <usize kSize>
constexpr std::string_view text_of(const char (&field)[kSize]) {
  usize size = 0;
  while (size < kSize && field[size] != '\0') ++size;
  return {field, size};
}

// Cuts `text` off where the field is full.
template <usize kSize>
constexpr void set_text(char (&field)[kSize], std::string_view text) {
  usize size = 0;
  for (; size < kSize - 1 && size < text.size(); ++size) field[size] = text[size];
  field[size] = '\0';
}

}  // namespace omnisan::track
