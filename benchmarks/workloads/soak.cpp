// A small server in which everything comes and goes: connections, threads, fibers, large blocks, a plugin and child
// processes. Usage: soak PLUGIN ROUNDS TIMES. After every ROUNDS rounds it prints what the process holds.
// With -DPLUGIN this file is the plugin.
#include <dlfcn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifdef PLUGIN

extern "C" size_t format_reply(int request) {
  static int replies = 0;
  std::array<char, 64> text;
  std::snprintf(text.data(), text.size(), "reply %d to %d", ++replies, request);
  return std::strlen(text.data());
}

#else

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

namespace context = boost::context;

constexpr int kSessions = 8;

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "soak: %s failed\n", what);
  std::_Exit(1);
}

class Cache {
 public:
  void put(int key, std::string value) {
    const std::lock_guard locked(lock_);
    entries_[key % 500] = std::move(value);
  }

 private:
  std::mutex lock_;
  std::map<int, std::string> entries_;
};

Cache cache;

[[gnu::noinline]] void handle(int request, context::fiber& scheduler) {
  std::array<char, 500> line;
  std::snprintf(line.data(), line.size(), "request %0*d", request % 400, request);
  scheduler = std::move(scheduler).resume();
  cache.put(request, line.data());
  if (request % 3 == 0) throw std::runtime_error(line.data());
}

// It never ends by itself, and is destroyed in the middle of a request.
context::fiber open_session(int first) {
  return {std::allocator_arg, context::fixedsize_stack(65536), [first](context::fiber&& scheduler) -> context::fiber {
            for (int request = first;; ++request) {
              try {
                handle(request, scheduler);
              } catch (const std::runtime_error& error) {
                cache.put(request, error.what());
              }
            }
          }};
}

void take_turns(std::vector<context::fiber>& sessions) {
  for (context::fiber& session : sessions) session = std::move(session).resume();
}

void compress_in_fiber(int round) {
  std::vector<char> stack(65536 + round % 4 * 4096);
  ucontext_t caller;
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  fiber.uc_link = &caller;
  void (*work)(int) = [](int halves) {
    char* volatile frame = static_cast<char*>(std::malloc(static_cast<size_t>(halves) << 19));
    require(frame != nullptr, "malloc");
    std::memset(frame, halves, 10000);
    std::free(frame);
  };
  makecontext(&fiber, reinterpret_cast<void (*)()>(work), 1, 3 + round % 5);
  swapcontext(&caller, &fiber);
}

void use_plugin(const char* path, int request) {
  void* plugin = dlopen(path, RTLD_NOW);
  require(plugin != nullptr, "dlopen");
  require(reinterpret_cast<size_t (*)(int)>(dlsym(plugin, "format_reply"))(request) != 0, "the plugin");
  dlclose(plugin);
}

void save_in_child() {
  const pid_t child = fork();
  if (child == 0) _exit(std::string(100, 'x').size() != 100);
  int status = -1;
  require(waitpid(child, &status, 0) == child && status == 0, "the child");
}

// The sessions start on this thread, and go on in a worker that is joined or detached.
void serve(int round, const char* plugin) {
  std::array<int, 2> ends;
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "socketpair");
  std::vector<context::fiber> sessions;
  sessions.reserve(kSessions);
  for (int index = 0; index < kSessions; ++index) sessions.push_back(open_session(round * kSessions + index));
  take_turns(sessions);
  std::thread worker([round, connection = ends[1], sessions = std::move(sessions)]() mutable {
    pthread_setname_np(pthread_self(), ("worker " + std::to_string(round)).c_str());
    take_turns(sessions);
    sessions.clear();
    compress_in_fiber(round);
    require(write(connection, "!", 1) == 1, "write");
    close(connection);
  });
  if (round % 2 == 0) worker.detach();
  use_plugin(plugin, round);
  if (round % 50 == 0) save_in_child();
  char reply = 0;
  require(read(ends[0], &reply, 1) == 1, "reading the reply");
  require(read(ends[0], &reply, 1) == 0, "reading the end");
  close(ends[0]);
  if (worker.joinable()) worker.join();
}

long kibibytes_of(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == field && status >> word) return std::stol(word);
  }
  return 0;
}

void print_holdings(int rounds) {
  std::ifstream maps("/proc/self/maps");
  const long mappings = std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
  const long descriptors = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  std::printf("%d %ld %ld %ld %ld\n", rounds, kibibytes_of("VmRSS:"), kibibytes_of("VmPTE:"), mappings, descriptors);
  std::fflush(stdout);
}

}  // namespace

int main(int count, char** arguments) {
  require(count == 4, "reading PLUGIN ROUNDS TIMES");
  const int rounds = std::stoi(arguments[2]);
  for (int round = 1; round <= rounds * std::stoi(arguments[3]); ++round) {
    serve(round, arguments[1]);
    if (round % rounds == 0) print_holdings(round);
  }
}

#endif
