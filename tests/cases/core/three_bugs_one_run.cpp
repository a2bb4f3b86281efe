// expect: data-race use-of-uninitialized-value heap-use-after-free
// mentions: record_visit read_visits open_blank_account check_overdrawn close_account read_closed_balance
// Three unrelated bugs that today take three builds. One run has to go on after
// each and report all of them.
#include <atomic>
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

int main() {
  race_on_visits();

  Account* volatile blank;
  open_blank_account(blank);
  check_overdrawn(blank);
  delete blank;

  Account* volatile closed = new Account();
  close_account(closed);
  read_closed_balance(closed);
  return 0;
}
