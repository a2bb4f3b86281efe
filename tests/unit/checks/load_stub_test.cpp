// The assembly that records loads against the C++ that it copies.
#include "race/load_stub_layout.h"

#include <gtest/gtest.h>

#include <random>

#include "planes.h"
#include "race/race.h"

namespace omnisan {
namespace {

enum class Exit : u8 { kReturned, kWentOn, kHealed };

Exit stub_exit;
int signals_run;

OMNISAN_KEEPS_REGISTERS void go_on(uptr /*address*/) { stub_exit = Exit::kWentOn; }
OMNISAN_KEEPS_REGISTERS void heal_load(uptr /*address*/) { stub_exit = Exit::kHealed; }
OMNISAN_KEEPS_REGISTERS void prepare() { known_thread()->prepare_trace(); }
OMNISAN_KEEPS_REGISTERS void run_signal() { signals_run += known_thread()->signal_waiting.exchange(false) ? 1 : 0; }

template <usize kSize>
OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE __attribute__((naked)) u32 stub(uptr /*address*/) {
  OMNISAN_LOAD_STUB(kSize, go_on, heal_load, prepare, run_signal);
}

class LoadStub : public testing::Test {
 protected:
  static constexpr uptr kPlace = kSmallBlocks.begin + 3 * kMiB + 0x7f8;
  static constexpr uptr kCallerPc = kMiddleMemory.begin + 0x1234;

  LoadStub() {
    EXPECT_TRUE(have_planes());
    thread.shadow_stack.reset(kMiB);
    __omnisan_thread = {.top = address_of(thread.shadow_stack.bottom() + 2), .thread = &thread};
    thread.set_owner(5, 1);
  }
  ~LoadStub() override { __omnisan_thread = {}; }

  Exit load(uptr address, usize size) {
    __omnisan_thread.current_word = thread.owner;
    stub_exit = Exit::kReturned;
    (size == 1 ? stub<1> : size == 2 ? stub<2> : size == 4 ? stub<4> : stub<8>)(address);
    compiler_barrier();
    EXPECT_FALSE(thread.busy);
    return stub_exit;
  }

  Thread thread{1};
};

TEST_F(LoadStub, RecordsWhatTheCppWould) {
  std::mt19937_64 random(11);
  const auto sometimes = [&](u64 bits, unsigned once_in) { return random() % once_in == 0 ? bits : 0; };
  int recorded = 0;
  int left = 0;
  for (Epoch epoch = 1000; epoch < 31000; ++epoch) {
    thread.set_owner(5, epoch);
    thread.shadow_stack.bottom()[1].site = kCallerPc + epoch % 3;
    const usize size = usize{1} << random() % 4;
    const uptr address = kPlace + random() % (9 - size);
    const ByteMask bytes = byte_mask(address % 8, size);
    const HotWord hot{HotWord::owner_bits(2, 7) | thread.lane_bit | sometimes(HotWord::lane_bit(3), 2)};
    const ByteMask newer = random() % 2 == 0 ? random() | bytes : random();
    const LaneEntry before{
        HotWord::owner_bits(5 + sometimes(1 << random() % 13, 9), epoch - sometimes(1 + random() % 900, 2)) |
            (random() & LaneEntry::kRepeatBits) | sometimes(LaneEntry::kSettledBit, 4) |
            sometimes(HotWord::kAtomicBit, 9) | newer << 8 | sometimes(random() & 0xff & ~newer, 3),
        static_cast<u32>(random()), static_cast<Epoch>(random() % 100)};
    LaneEntry& place = lanes.at(address, thread.lane);
    store_hot(address, hot.bits);

    place = before;
    const Exit exit = load(address, size);
    const LaneEntry by_stub = std::exchange(place, before);
    const auto event = thread.trace.restore({thread.owner}, kPlace, bytes, false);
    bool announced = false;
    const uptr pc = event ? event->stack[0] : 0;
    const Progress progress =
        renew_entry(hot, word_access(thread, pc, address, bytes, false), [&] { announced = true; });

    if (exit == Exit::kWentOn) {
      ++left;
      // It may leave to the C++ a repeat that could be the last.
      ASSERT_TRUE(progress != Progress::kRecorded || !announced) << epoch;
      ASSERT_EQ(std::memcmp(&by_stub, &before, sizeof before), 0) << epoch;
      ASSERT_FALSE(event) << epoch;
      continue;
    }
    ++recorded;
    ASSERT_EQ(progress, Progress::kRecorded) << epoch;
    ASSERT_EQ(std::memcmp(&by_stub, &place, sizeof place), 0) << epoch;
    ASSERT_EQ(event.has_value(), announced) << epoch;
    if (!event) continue;
    ASSERT_EQ(event->range.begin, address);
    ASSERT_EQ(event->range.size(), size);
    ASSERT_EQ(event->stack.size(), 2U);
    ASSERT_EQ(event->stack[1], kCallerPc + epoch % 3);
    ASSERT_LT(std::max(pc, address_of(stub<1>)) - std::min(pc, address_of(stub<1>)), 16 * kMiB);
  }
  EXPECT_GT(recorded, 15000);
  EXPECT_GT(left, 5000);
}

TEST_F(LoadStub, LeavesAllElseToTheNextStep) {
  const u64 with_lane = HotWord::owner_bits(2, 7) | thread.lane_bit;
  lanes.at(kPlace, thread.lane) = {thread.owner | 0x0f00};
  store_hot(kPlace, with_lane | HotWord::fresh(0x0f));
  EXPECT_EQ(load(kPlace, 4), Exit::kReturned);
  EXPECT_EQ(load(kPlace + 3, 2), Exit::kWentOn) << "an unaddressable byte";
  store_hot(kPlace, with_lane);
  EXPECT_EQ(load(kPlace + 6, 4), Exit::kWentOn) << "two words";
  thread.detours = Thread::kPaused;
  EXPECT_EQ(load(kPlace, 1), Exit::kWentOn);
  thread.detours = 0;

  thread.signal_waiting = true;
  *shadow_of(kPlace + 2) = 1;
  EXPECT_EQ(load(kPlace, 2), Exit::kReturned);
  EXPECT_EQ(load(kPlace, 4), Exit::kHealed);
  EXPECT_EQ(signals_run, 1);
  *shadow_of(kPlace + 2) = 0;

  store_hot(kPlace, HotWord::kFresh);
  EXPECT_EQ(load(kPlace, 8), Exit::kWentOn) << "no lane";
  mark_constant({round_down(kPlace, kPageSize), round_up(kPlace, kPageSize)});
  thread.constant_reads = 1;
  EXPECT_EQ(load(kPlace, 8), Exit::kReturned);
  EXPECT_EQ(load(kPlace, 8), Exit::kWentOn) << "its turn to take the hot word";
  unmark_constant({kPlace, kPlace + 8});
}

}  // namespace
}  // namespace omnisan
