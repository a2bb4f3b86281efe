// Debian's GoogleTest, which is not instrumented, runs death tests in both of its styles.
// RUN: %cxx %s -lgtest -lgtest_main -o %t
// RUN: env OMNISAN_OPTIONS=halt_on_error=1 %t
// RUN: env OMNISAN_OPTIONS=halt_on_error=1 %t --gtest_death_test_style=threadsafe
#include <gtest/gtest.h>

#include <cstdlib>

namespace {

void free_twice() {
  void* volatile block = std::malloc(1);
  std::free(block);
  std::free(block);
}

TEST(DeathTest, SeesTheProgramsOwnDeath) {
  EXPECT_DEATH(std::abort(), "");
  EXPECT_EXIT(std::exit(3), testing::ExitedWithCode(3), "");
}

TEST(DeathTest, SeesAFinding) { EXPECT_EXIT(free_twice(), testing::ExitedWithCode(66), "double-free"); }

}  // namespace
