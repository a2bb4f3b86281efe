#include "symbolize/symbolize.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "symbolize/demangle.h"
#include "symbolize/modules.h"
#include "symbolize/symbolizer.h"
#include "symbolize/unwind/expression.h"

namespace omnisan {
namespace {

using Data = std::vector<u8>;

TEST(Reader, DecodesNumbersOfVariableLength) {
  const Data data{0xe5, 0x8e, 0x26, 0xc0, 0xbb, 0x78, 0x7f, 1, 2, 3};
  Reader reader(data);
  EXPECT_EQ(reader.unsigned_leb128(), 624485U);
  EXPECT_EQ(reader.signed_leb128(), -123456);
  EXPECT_EQ(reader.signed_leb128(), -1);
  EXPECT_EQ(reader.number(3), 0x030201U);
  EXPECT_TRUE(reader.ok() && reader.at_end());
}

TEST(Reader, FailsAtItsBounds) {
  const Data data{'a', 'b', 0x80, 0};
  const Reader whole(data);
  EXPECT_EQ(whole.at(0).string(), "ab\x80");
  EXPECT_EQ(whole.slice(0, 3).string(), "");
  EXPECT_EQ(whole.slice(0, 3).read<u32>(), 0U);
  EXPECT_FALSE(whole.at(5).ok());
  EXPECT_FALSE(whole.slice(2, ~u64{0}).ok());
  EXPECT_TRUE(whole.at(1).bytes(~u64{0}).empty());
  Reader unfinished = whole.slice(2, 1);
  unfinished.unsigned_leb128();
  EXPECT_FALSE(unfinished.ok());
}

TEST(RangeIndex, AgreesWithALinearSearch) {
  std::mt19937 random(1);
  Arena arena;
  RangeIndex<usize> index(arena);
  std::vector<Range> ranges;
  for (usize number = 0; number < 300; ++number) {
    const uptr begin = random() % 5000;
    ranges.push_back({begin, begin + random() % (number % 50 == 0 ? 1000 : 20)});
    index.add(ranges.back(), number);
  }
  for (u64 address = 0; address < 6000; ++address) {
    const auto first = std::ranges::find_if(ranges, [&](Range range) { return range.contains(address); });
    const usize* found = index.find(address);
    ASSERT_EQ(found == nullptr ? ranges.size() : *found, static_cast<usize>(first - ranges.begin()));
  }
}

TEST(FileBytes, RefusesThePartThatHasBeenCutOff) {
  const std::string path = testing::TempDir() + "omnisan-file-bytes-" + std::to_string(getpid());
  std::ofstream(path) << std::string(64 * kPageSize, 'x');
  Arena arena;
  const Reader bytes = open_file(arena, path).bytes;
  EXPECT_EQ(bytes.at(20 * kPageSize).read<char>(), 'x');
  ASSERT_EQ(truncate(path.c_str(), 3 * kPageSize), 0);
  unlink(path.c_str());

  EXPECT_EQ(bytes.at(20 * kPageSize).read<char>(), 'x');
  EXPECT_TRUE(bytes.at(40 * kPageSize).bytes(1).empty());
  Reader reader = bytes;
  usize count = 0;
  while (reader.read<char>() == 'x') ++count;
  EXPECT_EQ(count, 3 * kPageSize);
}

std::string demangled(std::string_view name) {
  Text text;
  return demangle(name, text) ? std::string(text.view()) : "failed";
}

TEST(Demangle, SpellsNamesAsLlvmDoes) {
  EXPECT_EQ(demangled("_Z1fI1AIS0_IiEEEvv"), "void f<A<A<int>>>()");
  EXPECT_EQ(demangled("_Z1fi.cold"), "f(int) (.cold)");
  EXPECT_EQ(demangled("_ZSt4cout@GLIBCXX_3.4"), "std::cout");
  EXPECT_EQ(demangled("_Z"), "failed");
  EXPECT_EQ(demangled("main"), "failed");
}

TEST(Demangle, NumbersLambdas) {
  EXPECT_EQ(demangled("_ZZ1fvENKUlvE10_clEv"), "f()::{lambda()#12}::operator()() const");
}

TEST(Demangle, CutsOffANameThatDoublesAtEachStep) {
  std::string name = "_Z1f1AIiiE";
  for (const char earlier : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    name += std::string("S_IS") + earlier + "_S" + earlier + "_E";
  }
  const std::string text = demangled(name);
  EXPECT_TRUE(text.starts_with("f(A<int, int>, A<A<int, int>, A<int, int>>, "));
  EXPECT_LE(text.size(), kLongestDemangledName);
}

std::optional<u64> evaluated(const Data& code, u64 stack_pointer, u64 pc) {
  unwind::Registers registers;
  registers.set(unwind::kStackPointer, stack_pointer);
  registers.set(unwind::kProgramCounter, pc);
  unwind::StackMemory memory;
  return unwind::evaluate(Reader(code), std::nullopt, registers, memory);
}

TEST(Expression, FindsTheFrameOfALinkageStub) {
  // rsp + 8 + ((rip & 15) >= 11) * 8
  const Data code{0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22};
  EXPECT_EQ(evaluated(code, 1000, 0x1026), 1008U);
  EXPECT_EQ(evaluated(code, 1000, 0x102b), 1016U);
}

TEST(Expression, ReadsOnlyMemoryThatIsThere) {
  const u64 word = 42;
  EXPECT_EQ(evaluated({0x77, 0, 0x06}, address_of(&word), 0), 42U);
  for (const u64 nowhere : {u64{0}, u64{1} << 60, ~u64{3}}) EXPECT_FALSE(evaluated({0x77, 0, 0x06}, nowhere, 0));
}

TEST(Expression, FailsOnLoopsUnknownRegistersAndAnEmptyStack) {
  EXPECT_FALSE(evaluated({0x30, 0x2f, 0xfd, 0xff}, 0, 0));
  EXPECT_FALSE(evaluated({0x73, 0}, 0, 0));
  EXPECT_FALSE(evaluated({0x30, 0x22}, 0, 0));
}

// Hands out a file's bytes a page at a time, and notes which.
class WatchedFile final : public ByteSource {
 public:
  explicit WatchedFile(Bytes bytes) : bytes_(bytes) {}

  const u8* fetch(const u8* at, usize size) override {
    usize page = (at - bytes_.data()) / kPageSize;
    while (bytes_.data() + page * kPageSize < at + size) pages_.insert(page++);
    return bytes_.data() + std::min(page * kPageSize, bytes_.size());
  }

  double share_read(const Elf64_Shdr& section) const {
    const auto pages = std::distance(pages_.lower_bound(section.sh_offset / kPageSize),
                                     pages_.upper_bound((section.sh_offset + section.sh_size) / kPageSize));
    return static_cast<double>(pages * kPageSize) / static_cast<double>(section.sh_size);
  }

 private:
  Bytes bytes_;
  std::set<usize> pages_;
};

// This program has the debug information of the symbolizer's own units.
TEST(Symbolizer, ReadsOnlyTheUnitThatItNeeds) {
  Symbolizer symbolizer;
  Reader contents = open_file(symbolizer.arena(), "/proc/self/exe").bytes;
  const Bytes bytes = contents.bytes(contents.size());
  WatchedFile watched(bytes);
  ElfFile* file = ElfFile::parse(symbolizer.arena(), {Reader(bytes, &watched)});
  ASSERT_NE(file, nullptr);

  const uptr pc = address_of(&remember_modules);
  const auto frames = symbolizer.find_code(*symbolizer.add_binary(file, {}), pc - find_module(pc)->bias);
  ASSERT_FALSE(frames.empty());
  EXPECT_EQ(frames.back().function, "omnisan::remember_modules()");
  EXPECT_TRUE(frames.back().file.ends_with("/symbolize.cpp"));
  EXPECT_LT(watched.share_read(file->find(".debug_info")->header), 0.4);
}

TEST(Symbolize, VisitsOnceForAnAddressInNoModule) {
  int visits = 0;
  symbolize_code(16, [&](const SourceFrame& frame) {
    ++visits;
    EXPECT_TRUE(frame.module.empty() && frame.function.empty());
  });
  EXPECT_EQ(visits, 1);
  EXPECT_FALSE(symbolize_data(address_of(&visits), [](const GlobalVariable&) { FAIL(); }));
}

TEST(Symbolize, MayBeCalledFromItsOwnCallback) {
  symbolize_code(address_of(&remember_modules), [](const SourceFrame& outer) {
    const std::string file(outer.file);
    symbolize_code(address_of(&demangle), [&](const SourceFrame& inner) { EXPECT_NE(inner.file, file); });
    EXPECT_EQ(outer.file, file);
  });
}

OMNISAN_NOINLINE void expect_stack_starts_at_caller() {
  uptr frames[3] = {};
  EXPECT_EQ(unwind_stack({frames, 0}), 0U);
  ASSERT_EQ(unwind_stack({frames, 2}), 2U);
  EXPECT_EQ(frames[1], OMNISAN_RETURN_ADDRESS());
  EXPECT_EQ(frames[2], 0U);
}

TEST(Unwind, StartsAtItsCallerAndStopsWhenFull) { expect_stack_starts_at_caller(); }

}  // namespace
}  // namespace omnisan
