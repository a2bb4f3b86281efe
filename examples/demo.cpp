// A small order service with three bugs, of the kinds that would otherwise need TSan, MSan and ASan in turn.
#include <cstdio>
#include <mutex>
#include <thread>
#include <vector>

struct Order {
  explicit Order(int price) : cents(price) {}  // Bug 1: `express` is never set.

  int cents;
  bool express;
};

class Ledger {
 public:
  void record(int cents) {
    const std::lock_guard<std::mutex> lock(mutex_);
    total_cents_ += cents;
  }

  long total_cents() const { return total_cents_; }  // Bug 2: read without the lock.

 private:
  std::mutex mutex_;
  long total_cents_ = 0;
};

int price_with_shipping(const Order& order) {
  if (order.express) return order.cents + 900;
  return order.cents + 400;
}

void show_progress(const Ledger* ledger) { std::printf("booked so far: %ld cents\n", ledger->total_cents()); }

int main() {
  std::vector<Order> orders = {Order(1250)};
  const Order& first = orders.front();  // Bug 3: the vector moves its elements when it grows.
  orders.emplace_back(799);

  Ledger ledger;
  std::thread monitor(show_progress, &ledger);
  for (const Order& order : orders) ledger.record(price_with_shipping(order));
  monitor.join();

  std::printf("the first order was for %d cents\n", first.cents);
}
