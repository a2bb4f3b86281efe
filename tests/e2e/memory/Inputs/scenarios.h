// A test program is a list of scenarios. Each runs in a process of its own, between the lines "== NAME" and
// "exit STATUS" or "signal NUMBER". Arguments choose some of them.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

#define REQUIRE(condition) ((condition) ? void() : (fprintf(stderr, "line %d is false\n", __LINE__), _exit(2)))

#define SCENARIO(name)                          \
  NOINLINE void name();                         \
  static Scenario scenario_##name{#name, name}; \
  void name()

// The optimizer cannot see where the value comes from, or what becomes of it.
template <typename T>
inline __attribute__((always_inline)) T opaque(T value) {
  asm volatile("" : "+r"(value) : : "memory");
  return value;
}

struct Scenario {
  Scenario(const char* its_name, void (*its_body)()) : name(its_name), body(its_body) {
    *end = this;
    end = &next;
  }

  const char* name;
  void (*body)();
  Scenario* next = nullptr;

  static inline Scenario* first = nullptr;
  static inline Scenario** end = &first;
};

int main(int count, char** arguments) {
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  for (const Scenario* scenario = Scenario::first; scenario != nullptr; scenario = scenario->next) {
    bool chosen = count == 1;
    for (int index = 1; index < count; ++index) chosen |= strcmp(arguments[index], scenario->name) == 0;
    if (!chosen) continue;
    fprintf(stderr, "== %s\n", scenario->name);
    if (fork() == 0) {
      scenario->body();
      return 0;
    }
    int status = 0;
    wait(&status);
    fprintf(stderr, WIFEXITED(status) ? "exit %d\n" : "signal %d\n",
            WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
  }
}
