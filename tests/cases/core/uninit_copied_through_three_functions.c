// expect: use-of-uninitialized-value
// mentions: retry_budget load_settings copy_into_request copy_into_queue copy_into_job run_job
// An unset local is copied to the heap, to a global and to another frame before it
// decides a branch. The report must name the variable and every copy.
#include <stdlib.h>
#include <string.h>

struct Request {
  int number, retries;
};
struct Request queue[4];
static volatile size_t request_size = sizeof(struct Request);
static volatile int sink;

__attribute__((noinline)) void copy_into_request(struct Request* request, const int* retries) {
  request->number = 1;
  request->retries = *retries;
}

__attribute__((noinline)) int copy_into_queue(const struct Request* request) {
  memcpy(&queue[2], request, request_size);
  return queue[2].number;
}

__attribute__((noinline)) void copy_into_job(int* attempts) { *attempts = queue[2].retries; }

__attribute__((noinline)) void run_job(const int* attempts) {
  if (*attempts > 3) sink = 1;
}

__attribute__((noinline)) void load_settings(struct Request* request, int configured) {
  int retry_budget;
  int* volatile setting = &retry_budget;
  if (configured) *setting = 3;
  copy_into_request(request, setting);
}

int main(int argc, char** argv) {
  struct Request* request = malloc(sizeof *request);
  load_settings(request, argc > 1);
  int number = copy_into_queue(request), attempts;
  free(request);
  copy_into_job(&attempts);
  run_job(&attempts);
  return number == 1 ? 0 : 1;
}
