// What the reporter makes of a race that a prebuilt library may have ordered. Each test runs in a child process, since
// the reporter remembers what it has told.
#include <gtest/gtest.h>

#include "options/options.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

// Addresses outside any module are places of their own.
Finding race_at(uptr place, const char* library) {
  Finding race{.kind = Kind::kDataRace, .address = 0x1000, .subject = place, .unconfirmed_by = library};
  race.add({.role = Role::kAccess}).stack.push_back(place + 1);
  race.add({.role = Role::kEarlierAccess}).stack.push_back(0x71);
  return race;
}

void report_and_exit(std::initializer_list<Finding> findings) {
  for (const Finding& finding : findings) report(finding);
  finish_reports();
  std::_Exit(exit_status_for(0));
}

TEST(UnconfirmedRace, IsOneLineAndEndsNothing) {
  EXPECT_EXIT((options.halt_on_error = true, report_and_exit({race_at(0x10, "libq.so"), race_at(0x10, "libq.so")})),
              testing::ExitedWithCode(0), "^[^\n]*NOTE: [^\n]*unconfirmed race between [^\n]*: libq.so may[^\n]*\n$");
}

TEST(UnconfirmedRace, HidesNoConfirmedOne) {
  EXPECT_EXIT(report_and_exit({race_at(0x10, "libq.so"), race_at(0x10, nullptr)}), testing::ExitedWithCode(66),
              "unconfirmed race.*SUMMARY: OmniSanitizer: data-race");
}

TEST(UnconfirmedRace, IsAFindingOnRequest) {
  EXPECT_EXIT((options.report_unconfirmed_races = true, report_and_exit({race_at(0x10, "libq.so")})),
              testing::ExitedWithCode(66), "unconfirmed: libq.so may order.*SUMMARY: OmniSanitizer: data-race");
}

}  // namespace
}  // namespace omnisan
