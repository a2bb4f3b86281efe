#include "symbolize/support/arena.h"

#include "base/mapping.h"

namespace omnisan {
namespace {

constexpr usize kChunkSize = kMiB;
constexpr usize kAlignment = 16;
constexpr usize kLargestRequest = 64 * kGiB;

}  // namespace

// A record lies in a chunk no younger than the mapping that it describes, so the youngest go first.
Arena::~Arena() {
  while (latest_ != nullptr) {
    const Range pages = std::exchange(latest_, latest_->earlier)->pages;
    unmap_pages(pointer_to(pages.begin), pages.size());
  }
}

void* Arena::allocate(usize size) {
  if (size > kLargestRequest) return nullptr;
  size = round_up(std::max(size, usize{1}), kAlignment);
  if (size > kChunkSize / 4) {
    void* pages = try_map_pages(size);
    return pages != nullptr && adopt({address_of(pages), address_of(pages) + size}) ? pages : nullptr;
  }
  if (size > vacant_.size() && !start_chunk()) return nullptr;
  return pointer_to(std::exchange(vacant_.begin, vacant_.begin + size));
}

bool Arena::adopt(Range pages) {
  auto* mapping = make<Mapping>(pages);
  if (mapping == nullptr) {
    unmap_pages(pointer_to(pages.begin), pages.size());
    return false;
  }
  mapping->earlier = std::exchange(latest_, mapping);
  return true;
}

bool Arena::start_chunk() {
  void* pages = try_map_pages(kChunkSize);
  if (pages == nullptr) return false;
  vacant_ = {address_of(pages), address_of(pages) + kChunkSize};
  return adopt(vacant_);
}

}  // namespace omnisan
