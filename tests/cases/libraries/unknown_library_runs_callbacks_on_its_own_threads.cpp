// expect: clean
// library: prebuilt
// A worker that the library starts before main takes jobs by atomics, and tells of their end through a pipe. The
// program reaches the library through a virtual call, and is called back through another.
#include <unistd.h>

#include <atomic>
#include <thread>

struct Job {
  virtual void run() = 0;
  int done_descriptor = -1;
};
struct Queue {
  virtual void submit(Job* job) = 0;
};
extern Queue* const queue;

#ifdef LIBRARY
namespace {
struct Worker : Queue {
  Worker() {
    std::thread([this] {
      for (;; std::this_thread::yield()) {
        Job* job = waiting.exchange(nullptr);
        if (job == nullptr) continue;
        const int descriptor = job->done_descriptor;
        job->run();
        if (write(descriptor, "", 1) != 1) return;
      }
    }).detach();
  }
  void submit(Job* job) override { waiting.store(job); }
  std::atomic<Job*> waiting{nullptr};
} worker;
}  // namespace
Queue* const queue = &worker;
#else
struct Doubling : Job {
  void run() override { value *= 2; }
  long value = 0;
};

int main() {
  int ends[2];
  if (pipe(ends) != 0) return 1;
  long sum = 0;
  // More than are kept exactly.
  for (int round = 0; round < 3000; ++round) {
    Doubling job;
    job.value = 1;
    job.done_descriptor = ends[1];
    queue->submit(&job);
    char byte = 0;
    if (read(ends[0], &byte, 1) != 1) return 1;
    sum += job.value;
  }
  return sum != 6000;
}
#endif
