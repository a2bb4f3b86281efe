// What counts as a leak, and all the places in which a program may keep a pointer.
// RUN: %native_cc -O1 -c %S/Inputs/prebuilt.c -o %t.o
// RUN: %cxx -O1 -w %s %t.o -o %t && env OMNISAN_OPTIONS=detect_thread_leaks=0 %t 2>&1 | %expect %s
// RUN: env OMNISAN_OPTIONS=detect_leaks=0 %t list_and_cycle on_demand 2>&1 | %expect %s --check-prefix=OFF
// RUN: echo 'leak:make_node' > %t.suppressions
// RUN: env OMNISAN_OPTIONS=suppressions=%t.suppressions %t on_demand 2>&1 | %expect %s --check-prefix=OFF
// OFF: found 0, then 0
// OFF-NEXT: exit 0
#include <poll.h>
#include <pthread.h>
#include <sanitizer/lsan_interface.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "Inputs/scenarios.h"

extern "C" void prebuilt_store_pointer(void** place, void* value);

struct Node {
  Node* next;
  char payload[40];
};

NOINLINE Node* make_node(Node* next) { return opaque(new Node{next}); }
NOINLINE void* make_block(size_t size = 10) { return opaque(calloc(1, size)); }

template <typename Body>
pthread_t start_thread(Body body, void* argument = nullptr) {
  pthread_t thread;
  pthread_create(&thread, nullptr, body, argument);
  return thread;
}

// No copy of a pointer stays behind in a register or on this thread's stack.
void run_elsewhere(void (*body)()) {
  const auto run = [](void* function) -> void* { return reinterpret_cast<void (*)()>(function)(), nullptr; };
  pthread_join(start_thread(run, reinterpret_cast<void*>(body)), nullptr);
}

// CHECK-LABEL: == list_and_cycle
// CHECK: Direct leak of 3000 bytes in 3 blocks
// CHECK: SUMMARY: OmniSanitizer: memory-leak {{.*}} in make_block
// CHECK: Direct leak of 48 bytes in 1 block
// CHECK: Indirect leak of 432 bytes in 9 blocks
// CHECK: SUMMARY: OmniSanitizer: memory-leak {{.*}} in make_node
// CHECK: Direct leak of 48 bytes in 1 block
// CHECK: Indirect leak of 48 bytes in 1 block
// CHECK: SUMMARY: OmniSanitizer: memory-leak
// CHECK: exit 66
SCENARIO(list_and_cycle) {
  Node* list = nullptr;
  for (int index = 0; index < opaque(10); ++index) list = make_node(list);
  Node* ring = make_node(nullptr);
  ring->next = make_node(ring);
  for (int index = 0; index < opaque(3); ++index) make_block(1000);
}

// CHECK-LABEL: == stale_pointer_in_reused_memory
// CHECK: Direct leak of 77 bytes
// CHECK: SUMMARY: OmniSanitizer: memory-leak
NOINLINE void use_slots(bool store) {
  void* slots[8];
  if (store) opaque(slots)[3] = make_block(77);
  if (!store) exit(opaque(slots) == nullptr);
}

SCENARIO(stale_pointer_in_reused_memory) {
  use_slots(true);
  use_slots(false);
}

struct __attribute__((packed)) Packed {
  char tag;
  void* pointer;
};

// CHECK-LABEL: == kept_in_memory
// CHECK-NEXT: exit 0
SCENARIO(kept_in_memory) {
  run_elsewhere([] {
    static void* kept[5];
    static Packed packed;
    opaque(kept)[0] = static_cast<char*>(make_block()) + 5;
    kept[1] = reinterpret_cast<void*>(reinterpret_cast<size_t>(make_block()) | size_t{0xfff8} << 48);
    opaque(&packed)->pointer = make_node(make_node(nullptr));
    kept[2] = malloc(64);
    prebuilt_store_pointer(static_cast<void**>(kept[2]) + 3, make_block());
    auto** guarded = static_cast<void**>(kept[3] = aligned_alloc(4096, 5000));
    *guarded = make_block();
    mprotect(guarded, 8192, PROT_NONE);
    static_cast<void**>(kept[4] = make_block(size_t{1} << 32))[1 << 28] = make_block();
    *static_cast<void**>(sbrk(4096)) = make_block();
    setenv("HOME", "elsewhere", 1);
  });
}

// CHECK-LABEL: == kept_in_own_mapping
// CHECK: Direct leak of 33 bytes
// CHECK: SUMMARY: OmniSanitizer: memory-leak
SCENARIO(kept_in_own_mapping) {
  run_elsewhere([] {
    auto** arena =
        static_cast<void**>(mmap(nullptr, 1 << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    arena[0] = make_block();
    arena[512] = make_block(33);
    arena[1 << 20] = make_block();
    munmap(arena + 512, 4096);
    mprotect(arena + 1024, 4096, PROT_NONE);
  });
}

thread_local void* own_block;
pthread_key_t key;
pthread_barrier_t ready;

void keep_in_thread() {
  *opaque(&own_block) = make_block();
  pthread_setspecific(key, make_block());
}

// CHECK-LABEL: == kept_by_threads
// CHECK-NEXT: exit 0
SCENARIO(kept_by_threads) {
  for (int index = 0; index < 40; ++index) pthread_key_create(&key, nullptr);
  pthread_barrier_init(&ready, nullptr, 4);
  keep_in_thread();
  start_thread([](void*) -> void* {
    void* in_register = make_block();
    keep_in_thread();
    pthread_barrier_wait(&ready);
    for (;;) in_register = opaque(in_register);
  });
  start_thread([](void*) -> void* {
    void* in_frame[1] = {make_block()};
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    pthread_barrier_wait(&ready);
    REQUIRE(poll(nullptr, 0, -1) != -1);
    return opaque(in_frame)[0];
  });
  start_thread([](void*) -> void* {
    const long even_the_librarys = -1;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &even_the_librarys, nullptr, sizeof(long));
    keep_in_thread();
    pthread_barrier_wait(&ready);
    for (;;) pause();
  });
  start_thread([](void*) { return make_block(); });
  pthread_barrier_wait(&ready);
  usleep(100'000);
  REQUIRE(__lsan_do_recoverable_leak_check() == 0);
  const auto wait_with = [](void* argument) {
    pause();
    return opaque(argument);
  };
  start_thread(wait_with, make_block());
}

// CHECK-LABEL: == exit_with_live_frames
// CHECK-NEXT: exit 3
SCENARIO(exit_with_live_frames) {
  void* in_register = make_block();
  void* in_frame[1] = {make_block()};
  opaque(in_frame);
  opaque<void (*)(int)>(exit)(3);
  free(in_register);
}

// CHECK-LABEL: == excused
// CHECK: Direct leak of 55 bytes
// CHECK: SUMMARY: OmniSanitizer: memory-leak
SCENARIO(excused) {
  run_elsewhere([] {
    __lsan_ignore_object(make_node(make_node(nullptr)));
    {
      const __lsan::ScopedDisabler disabled;
      make_block();
    }
    FILE* file = tmpfile();
    ftruncate(fileno(file), 4096);
    auto** mapped = static_cast<void**>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0));
    mapped[0] = make_block();
    mapped[1] = make_block(55);
    __lsan_register_root_region(mapped, 8);
    __lsan_register_root_region(mapped + 1, 8);
    __lsan_unregister_root_region(mapped + 1, 8);
  });
}

// CHECK-LABEL: == on_demand
// CHECK: SUMMARY: OmniSanitizer: memory-leak
// CHECK: found 0, then 1
// CHECK: SUMMARY: OmniSanitizer: memory-leak
// CHECK-NEXT: exit 66
SCENARIO(on_demand) {
  const int before = __lsan_do_recoverable_leak_check();
  run_elsewhere([] { make_node(nullptr); });
  fprintf(stderr, "found %d, then %d\n", before, __lsan_do_recoverable_leak_check());
  __lsan_do_leak_check();
}
