#include "leak/scan.h"

#include "base/mapping.h"
#include "heap/heap.h"
#include "leak/blame.h"
#include "uninit/healing.h"

namespace omnisan {
namespace {

constexpr Range kHeap{kSmallBlocks.begin, kLargeBlocks.end};

enum class Mark : u8 { kUnseen, kReachable, kDirect, kIndirect, kCounted };

// A byte for each block, found by its address. Only the pages that are touched take memory.
class Marks {
 public:
  Marks() = default;
  ~Marks() { unmap_pages(marks_, kSize); }
  Marks(const Marks&) = delete;
  Marks& operator=(const Marks&) = delete;

  Mark& operator[](const Block& block) { return marks_[(block.begin - kHeap.begin) / kSmallestChunk]; }

 private:
  static constexpr usize kSmallestChunk = kSizeClasses.front().size;
  static constexpr usize kSize = kHeap.size() / kSmallestChunk;

  Mark* marks_ = static_cast<Mark*>(map_pages(kSize, "the leak check"));
};

// Foreign code may have stored a pointer over uninitialised memory.
bool holds_value(uptr word) {
  const auto is_unset = [word] { return load_unaligned<u64>(shadow_of(word)) == ~u64{0}; };
  if (!is_unset()) return true;
  heal({word, word + 8});
  // Healing passes over what counts as a vector's spare capacity, which foreign code may have filled.
  return !is_unset() || (!is_addressable({word, word + 8}) && changed_bytes(round_down(word, 8)) != 0);
}

// A pointer may lead into its block or just behind it, and may carry a tag in its top bits.
template <typename Visit>
OMNISAN_INLINE void for_each_pointee(Range range, const Visit& visit) {
  constexpr uptr kAddressBits = kHighMemory.end - 1;
  for (uptr word = round_up(range.begin, 8); word + 8 <= range.end; word += 8) {
    const uptr target = *pointer_to<uptr>(word) & kAddressBits;
    if (!kHeap.contains(target)) continue;
    const std::optional<Block> block = block_at(target);
    if (block && block->is_live() && target - block->begin <= block->header->size && holds_value(word)) visit(*block);
  }
}

// The pointers in packed structures. Bytes from two neighbouring words look like an address so often that only the
// very start of a block counts.
template <typename Visit>
void for_each_unaligned_pointee(Range range, const Visit& visit) {
  for (uptr at = range.begin; at + 8 <= range.end; ++at) {
    const auto target = load_unaligned<uptr>(pointer_to(at));
    if (!kHeap.contains(target)) continue;
    const std::optional<Block> block = block_at(target);
    if (block && block->is_live() && target == block->begin && holds_value(at)) visit(*block);
  }
}

class Scan {
 public:
  Scan(const MemoryMap& map, std::span<const Range> roots, std::span<const StackId> excused_stacks)
      : map_(map), roots_(roots), excused_stacks_(excused_stacks) {}

  Vector<LeakGroup> run() {
    mark_reachable();
    if (collect_lost() != 0) {
      mark_reachable_by_unaligned_pointers();
      collect_lost();
    }
    find_direct_leaks();
    return count();
  }

 private:
  // Follows the pointers in `pending_`, and in each block for which `enter` returns true.
  template <typename Enter>
  void flood(const Enter& enter) {
    const auto scan = [&](Range part) {
      for_each_pointee(part, [&](const Block& block) {
        if (enter(block)) pending_.push_back(block.range());
      });
    };
    while (!pending_.empty()) map_.for_each_touched_part(pending_.pop_back(), scan);
  }

  void reach(const Block& block) {
    if (std::exchange(marks_[block], Mark::kReachable) == Mark::kUnseen) pending_.push_back(block.range());
  }

  void reach_from_pending() {
    flood([this](const Block& block) { return std::exchange(marks_[block], Mark::kReachable) == Mark::kUnseen; });
  }

  void mark_reachable() {
    for (const Range root : roots_) {
      map_.for_each_readable_part(root, [this](Range part) {
        if (is_program_memory(part)) readable_roots_.push_back(part);
      });
    }
    pending_.append(readable_roots_);
    reach_from_pending();
    Blame blame(excused_stacks_);
    for_each_block([&](const Block& block) {
      if (!block.is_live() || marks_[block] != Mark::kUnseen) return;
      if (blame.is_excused(block)) {
        reach(block);
      } else {
        lost_.push_back(block);
      }
    });
    reach_from_pending();
  }

  // Eight times the work, so it is done only before a report.
  void mark_reachable_by_unaligned_pointers() {
    Vector<Range> found;
    const auto scan = [&](Range part) {
      for_each_unaligned_pointee(part, [&](const Block& block) {
        if (std::exchange(marks_[block], Mark::kReachable) == Mark::kUnseen) found.push_back(block.range());
      });
    };
    for (const Range root : readable_roots_) scan(root);
    for_each_block([&](const Block& block) {
      if (block.is_live() && marks_[block] == Mark::kReachable) map_.for_each_touched_part(block.range(), scan);
    });
    while (!found.empty()) {
      const Range range = found.pop_back();
      map_.for_each_touched_part(range, scan);
      pending_.push_back(range);
      flood([&](const Block& block) {
        if (std::exchange(marks_[block], Mark::kReachable) == Mark::kUnseen) found.push_back(block.range());
        return false;
      });
    }
  }

  usize collect_lost() {
    lost_.erase_if([this](const Block& block) { return marks_[block] != Mark::kUnseen; });
    return lost_.size();
  }

  // Each block that is still unseen counts as direct, until a later one turns out to lead to it.
  void find_direct_leaks() {
    for (const Block& start : lost_) {
      if (marks_[start] != Mark::kUnseen) continue;
      marks_[start] = Mark::kDirect;
      pending_.push_back(start.range());
      flood([&](const Block& block) {
        Mark& mark = marks_[block];
        return mark != Mark::kReachable && block.begin != start.begin &&
               std::exchange(mark, Mark::kIndirect) == Mark::kUnseen;
      });
    }
  }

  Vector<LeakGroup> count() {
    HashMap<LeakGroup> groups;
    for (const Block& start : lost_) {
      if (marks_[start] != Mark::kDirect) continue;
      const StackId owner = start.header->allocated_at;
      const auto add = [&](const Block& block, bool indirect) {
        const StackId stack = block.header->allocated_at;
        LeakGroup& group = groups[u64{owner} << 32 | u64{stack} << 2 | (indirect ? 2 : 1)];
        group = {owner, stack, indirect, group.blocks + 1, group.bytes + block.header->size};
      };
      add(start, false);
      pending_.push_back(start.range());
      flood([&](const Block& block) {
        if (marks_[block] != Mark::kIndirect) return false;
        marks_[block] = Mark::kCounted;
        add(block, true);
        return true;
      });
    }
    Vector<LeakGroup> list;
    groups.for_each([&](u64 /*key*/, const LeakGroup& group) { list.push_back(group); });
    return list;
  }

  const MemoryMap& map_;
  std::span<const Range> roots_;
  std::span<const StackId> excused_stacks_;
  Vector<Range> readable_roots_;
  Marks marks_;
  Vector<Range> pending_;
  Vector<Block> lost_;
};

}  // namespace

static_assert(Origin::kIndexBits <= 30, "a group's key has 30 bits for a stack");

Vector<LeakGroup> find_leaks(const MemoryMap& map, std::span<const Range> roots,
                             std::span<const StackId> excused_stacks) {
  return Scan(map, roots, excused_stacks).run();
}

}  // namespace omnisan
