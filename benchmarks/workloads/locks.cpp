// Lock-heavy: four threads move money between accounts that each have a mutex, at rates kept under a read-write lock,
// and hand receipts to a fifth through a queue with a condition variable. Prints one checksum.
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <random>
#include <shared_mutex>
#include <thread>
#include <utility>
#include <vector>

namespace {

constexpr int kTellers = 4;
constexpr int kTransfers = 400'000;
constexpr int kReceiptEvery = 200;
constexpr unsigned kAccounts = 512;

struct Account {
  std::mutex mutex;
  long balance = 0;
};

class Receipts {
 public:
  void push(long amount) {
    const std::lock_guard lock(mutex_);
    amounts_.push_back(amount);
    not_empty_.notify_one();
  }

  std::vector<long> take_all() {
    std::unique_lock lock(mutex_);
    not_empty_.wait(lock, [this] { return !amounts_.empty(); });
    return std::exchange(amounts_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable not_empty_;
  std::vector<long> amounts_;
};

struct Bank {
  Account accounts[kAccounts];
  std::shared_mutex rate_mutex;
  long rate = 3;
  Receipts receipts;
};

long converted(Bank& bank, long amount) {
  const std::shared_lock lock(bank.rate_mutex);
  return amount * bank.rate;
}

void serve(Bank& bank, unsigned seed) {
  std::minstd_rand random(seed);
  for (int transfer = 0; transfer < kTransfers; ++transfer) {
    // The lower account is always locked first.
    const unsigned from = random() % (kAccounts - 1);
    const unsigned to = from + 1 + random() % (kAccounts - 1 - from);
    const long amount = converted(bank, random() % 100);
    {
      const std::lock_guard first(bank.accounts[from].mutex);
      const std::lock_guard second(bank.accounts[to].mutex);
      bank.accounts[from].balance -= amount;
      bank.accounts[to].balance += amount;
    }
    if (transfer % kReceiptEvery == 0) bank.receipts.push(amount);
  }
}

}  // namespace

int main() {
  static Bank bank;
  std::vector<std::thread> tellers;
  tellers.reserve(kTellers);
  for (unsigned seed = 1; seed <= kTellers; ++seed) tellers.emplace_back(serve, std::ref(bank), seed);

  long checksum = 0;
  for (int awaited = kTellers * kTransfers / kReceiptEvery; awaited > 0;) {
    for (const long amount : bank.receipts.take_all()) {
      checksum += amount;
      --awaited;
    }
  }
  for (std::thread& teller : tellers) teller.join();
  for (unsigned index = 0; index < kAccounts; ++index) checksum += bank.accounts[index].balance * index;
  std::printf("%ld\n", checksum);
}
