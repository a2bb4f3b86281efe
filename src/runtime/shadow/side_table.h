// An item for each word of program memory, of which only the pages that are used take room.
#pragma once

#include <sys/mman.h>

#include "base/containers/node_pool.h"
#include "shadow/planes.h"

namespace omnisan {

// There are two such tables. Each has a half of kSideIndexes and of kSidePages.
enum class SideTableName : u8 { kColdCells, kLanes };

// A word has an item in each of several columns. This is the index of one: for each page, the page of its items.
using SideColumn = std::atomic<u32>*;
inline constexpr usize kSideColumnEntries = (kWindowMask + 1) / kPageSize;

// One flag for each so many bytes tells whether any of their pages ever had items. It keeps unmapping a huge, unused
// range quick. A table's flags lie before its columns.
inline constexpr usize kFlaggedSpan = 16 * kMiB;

constexpr uptr side_flags(SideTableName table) {
  return kSideIndexes.begin + static_cast<usize>(table) * (kSideIndexes.size() / 2);
}

OMNISAN_INLINE SideColumn side_column(SideTableName table, unsigned number) {
  return pointer_to<std::atomic<u32>>(side_flags(table) + (kWindowMask + 1) / kFlaggedSpan) +
         number * kSideColumnEntries;
}

// An item starts as its page's last user left it.
template <typename Item, SideTableName kName>
class SideTable {
  static constexpr usize kNumber = static_cast<usize>(kName);

 public:
  using Page = Item[kPageSize / 8];
  static constexpr Range kPages{kSidePages.begin + kNumber * (kSidePages.size() / 2),
                                kSidePages.begin + (kNumber + 1) * (kSidePages.size() / 2)};

  void start() {
    pages_.table().attach(pointer_to(kPages.begin), kPages.size() / sizeof(Page));
    advise({kPages.begin + 2 * kMiB, kPages.end}, MADV_HUGEPAGE);
    // A prefetch from a page that is not present walks the page tables every time.
    for (uptr at = 0; at < sizeof(Page); at += kPageSize) *pointer_to<volatile u8>(kPages.begin + at) = 0;
    uses_ = static_cast<Use*>(map_pages(kPages.size() / sizeof(Page) * sizeof(Use), "the history of shared memory"));
  }

  using Column = SideColumn;
  static OMNISAN_INLINE Column column(unsigned number) { return side_column(kName, number); }

  // Without a page for the item, this gives a dummy.
  static OMNISAN_INLINE Item& existing(uptr address, Column index = column(0)) {
    return item_in(index_entry(address, index).load(std::memory_order_acquire), address);
  }

  OMNISAN_INLINE Item& at(uptr address, unsigned number = 0) {
    const u32 page = index_entry(address, column(number)).load(std::memory_order_acquire);
    return item_in(page != 0 ? page : add_page(address, number), address);
  }

  // Gives back the pages that describe the whole pages in `range`, each after `last_look` has seen it.
  template <typename Visit>
  void release(Range range, unsigned number, Visit last_look) {
    const uptr end = round_down(range.end, kPageSize);
    for (uptr address = round_up(range.begin, kPageSize); address < end; address += kPageSize) {
      if (!span_flag(address).load(std::memory_order_relaxed)) {
        address = round_down(address, kFlaggedSpan) + kFlaggedSpan - kPageSize;
        continue;
      }
      release_page(address, number, last_look);
    }
  }

  // The same for each page for none of whose words `is_needed(hot word, column)` holds. No other thread may be using
  // the table.
  template <typename Needed, typename Visit>
  void sweep(Needed is_needed, Visit last_look) {
    for (u32 page = pages_.table().size(); page-- > 1;) {
      const Use use = uses_[page];
      if (use.address == 0) continue;
      const std::span<const u64> words(hot_of(use.address), kPageSize / 8);
      if (std::ranges::none_of(words, [&](u64 hot) { return is_needed(HotWord{hot}, use.column); }))
        release_page(use.address, use.column, last_look);
    }
  }

  usize bytes_in_use() const { return pages_in_use_.load(std::memory_order_relaxed) * sizeof(Page); }

 private:
  struct Use {
    uptr address;  // of the program's page; zero if there is none
    unsigned column;
  };

  static std::atomic<bool>& span_flag(uptr address) {
    return pointer_to<std::atomic<bool>>(side_flags(kName))[(address & kWindowMask) / kFlaggedSpan];
  }

  static OMNISAN_INLINE std::atomic<u32>& index_entry(uptr address, Column index) {
    static_assert(kSideColumnEntries == u64{1} << 32);
    return index[static_cast<u32>(address / kPageSize)];
  }

  static OMNISAN_INLINE Item& item_in(u32 page, uptr address) {
    return pointer_to<Page>(kPages.begin)[page][address % kPageSize / 8];
  }

  OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE u32 add_page(uptr address, unsigned number) {
    span_flag(address).store(true, std::memory_order_relaxed);
    const u32 page = pages_.take();
    u32 present = 0;
    if (!index_entry(address, column(number)).compare_exchange_strong(present, page)) {
      pages_.give_back(page);
      return present;
    }
    uses_[page] = {round_down(address, kPageSize), number};
    pages_in_use_.fetch_add(1, std::memory_order_relaxed);
    return page;
  }

  template <typename Visit>
  void release_page(uptr address, unsigned number, Visit last_look) {
    std::atomic<u32>& entry = index_entry(address, column(number));
    const u32 page = entry.load(std::memory_order_relaxed) != 0 ? entry.exchange(0) : 0;
    if (page == 0) return;
    last_look(pages_[page]);
    uses_[page] = {};
    pages_in_use_.fetch_sub(1, std::memory_order_relaxed);
    pages_.give_back(page);
  }

  NodePool<Page> pages_;
  Use* uses_ = nullptr;
  std::atomic<usize> pages_in_use_{0};
};

}  // namespace omnisan
