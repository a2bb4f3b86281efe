// expect: data-race use-of-uninitialized-value heap-use-after-free memory-leak lock-order-inversion
// mentions: record_visit read_visits open_blank_account check_overdrawn close_account read_closed_balance lose_receipt move_to_savings move_to_current
// Five unrelated bugs of five kinds. One run has to go on after each and report
// all of them, and nothing else.
#include <atomic>
#include <mutex>
#include <thread>

struct Account {
  long owner[4], balance;
};
static volatile long visits, sink;
static std::atomic<bool> visited{false};

__attribute__((noinline)) void record_visit() { visits = 1; }
__attribute__((noinline)) void read_visits() { sink = visits; }

__attribute__((noinline)) void race_on_visits() {
  std::thread visitor([] {
    record_visit();
    visited.store(true, std::memory_order_relaxed);
  });
  while (!visited.load(std::memory_order_relaxed)) std::this_thread::yield();
  read_visits();
  visitor.join();
}

__attribute__((noinline)) void open_blank_account(Account* volatile& account) { account = new Account; }
__attribute__((noinline)) void check_overdrawn(const Account* account) {
  if (account->balance < 0) sink = 1;
}

__attribute__((noinline)) void close_account(Account* volatile& account) {
  delete account;
  sink = 0;
}
__attribute__((noinline)) void read_closed_balance(const Account* account) { sink = account->balance; }

static char* volatile receipt;
__attribute__((noinline)) void lose_receipt() {
  for (int i = 0; i < 8; i++) receipt = new char[72];
  receipt = nullptr;
}

static std::mutex current_lock, savings_lock;
__attribute__((noinline)) void move_to_savings() {
  std::lock_guard<std::mutex> from(current_lock), to(savings_lock);
  sink = 2;
}
__attribute__((noinline)) void move_to_current() {
  std::lock_guard<std::mutex> from(savings_lock), to(current_lock);
  sink = 3;
}

int main() {
  race_on_visits();

  Account* volatile blank;
  open_blank_account(blank);
  check_overdrawn(blank);
  delete blank;

  Account* volatile closed = new Account();
  close_account(closed);
  read_closed_balance(closed);

  std::thread(lose_receipt).join();
  std::atomic<bool> saved{false};
  std::thread saver([&] {
    move_to_savings();
    saved.store(true, std::memory_order_release);
  });
  while (!saved.load(std::memory_order_acquire)) std::this_thread::yield();
  move_to_current();
  saver.join();
  return 0;
}
