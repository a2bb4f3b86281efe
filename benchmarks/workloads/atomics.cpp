// Atomics-heavy: two threads share reference counts, relaxed statistics and a lock-free hash set, and each hands plain
// data to the other through a ring with release and acquire. Prints one checksum.
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <thread>

namespace {

constexpr uint64_t kMessages = 2'000'000;
constexpr uint64_t kBatch = 4096;

// For one producer and one consumer. It holds two batches, which is as far as one thread can run ahead.
class Ring {
 public:
  void push(uint64_t value) {
    const uint64_t tail = tail_.load(std::memory_order_relaxed);
    while (tail - head_.load(std::memory_order_acquire) == kSize) std::this_thread::yield();
    values_[tail % kSize] = value;
    tail_.store(tail + 1, std::memory_order_release);
  }

  uint64_t pop() {
    const uint64_t head = head_.load(std::memory_order_relaxed);
    while (tail_.load(std::memory_order_acquire) == head) std::this_thread::yield();
    const uint64_t value = values_[head % kSize];
    head_.store(head + 1, std::memory_order_release);
    return value;
  }

 private:
  static constexpr uint64_t kSize = 2 * kBatch;

  alignas(64) std::atomic<uint64_t> head_{0};
  alignas(64) std::atomic<uint64_t> tail_{0};
  alignas(64) uint64_t values_[kSize] = {};
};

class KeySet {
 public:
  // `key` is not zero. Returns whether it was new.
  bool insert(uint64_t key) {
    for (uint64_t index = key * 0x9e3779b97f4a7c15 >> 48;; ++index) {
      std::atomic<uint64_t>& slot = slots_[index % kSize];
      uint64_t found = slot.load(std::memory_order_acquire);
      if (found == 0 && slot.compare_exchange_strong(found, key)) return true;
      if (found == key) return false;
    }
  }

 private:
  static constexpr uint64_t kSize = 1 << 16;

  std::atomic<uint64_t> slots_[kSize] = {};
};

Ring rings[2];
KeySet keys;
std::atomic<uint64_t> histogram[64];
std::atomic<uint64_t> checksum;

void exchange(int side, const std::shared_ptr<const uint64_t>& modulus) {
  uint64_t sum = 0;
  for (uint64_t sent = 0; sent < kMessages; sent += kBatch) {
    for (uint64_t index = 0; index < kBatch; ++index) rings[side].push((sent + index) * 7919 + side);
    for (uint64_t index = 0; index < kBatch; ++index) {
      // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the reference count is the work
      const std::shared_ptr<const uint64_t> held = modulus;
      const uint64_t key = 1 + rings[1 - side].pop() % *held;
      histogram[key % 64].fetch_add(1, std::memory_order_relaxed);
      sum += key + keys.insert(key);
    }
  }
  checksum += sum;
}

}  // namespace

int main() {
  const auto modulus = std::make_shared<const uint64_t>(30011);
  std::thread other(exchange, 1, modulus);
  exchange(0, modulus);
  other.join();
  std::printf("%lu\n", checksum + histogram[7]);
}
