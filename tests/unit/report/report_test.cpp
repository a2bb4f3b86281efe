// Options, suppression entries, and the forms of names.
#include <gtest/gtest.h>

#include "options/options.h"
#include "report/json_record.h"
#include "report/names.h"
#include "report/suppression_list.h"

namespace omnisan {
namespace {

template <typename T>
std::string text_of(const T& value) {
  Text text;
  return std::string((text << value).view());
}

TEST(Options, TakeEverySeparatorAndBothQuotes) {
  Options parsed;
  Text problems;
  parsed.parse(" help,exitcode=7:detect_races=no\nlog_path='a b:c' suppressions=\"it's\" exitcode=8", problems);
  EXPECT_EQ(problems.view(), "");
  EXPECT_TRUE(parsed.help && !parsed.detect_races);
  EXPECT_EQ(parsed.exitcode, 8U);
  EXPECT_STREQ(parsed.log_path, "a b:c");
  EXPECT_STREQ(parsed.suppressions, "it's");
}

TEST(Options, NameEachMistakeAndKeepTheOldValue) {
  Options parsed;
  Text problems;
  parsed.parse("exitcod=1 exitcode=256 exitcode help=2 color=red log_path='open", problems);
  EXPECT_EQ(problems.view(),
            "unknown option 'exitcod'; the nearest is 'exitcode'\n"
            "bad value '256' for option 'exitcode'; it takes a whole number from 0 to 255\n"
            "option 'exitcode' needs a value: exitcode=VALUE\n"
            "bad value '2' for option 'help'; it takes 0 or 1\n"
            "bad value 'red' for option 'color'; it takes one of: auto always never\n"
            "the value of option 'log_path' lacks its closing quote\n");
  EXPECT_EQ(parsed.exitcode, Options().exitcode);
}

TEST(Options, OfLlvmCountOnlyWhereTheyMeanTheSame) {
  Options parsed;
  Text problems;
  parsed.parse_llvm("history_size=7:verbosity=1:detect_deadlocks=0:detect_leaks=false:handle_segv=2", problems);
  EXPECT_EQ(problems.view(), "");
  EXPECT_EQ(parsed.history_size, Options().history_size);
  EXPECT_TRUE(parsed.detect_deadlocks && parsed.handle_crashes);
  EXPECT_FALSE(parsed.detect_lock_order || parsed.detect_leaks);
}

TEST(Suppressions, LoadAsEditorsSaveThem) {
  Vector<Suppression> entries;
  Text problems;
  parse_suppressions(
      "\xef\xbb\xbf# note\r\n\r\n race : a::b \xc2\xa0\rleak:{lambda()#1} # why\nrace\nmutex:\nfingerprint:1", "f",
      entries, problems);
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(entries[0].pattern, "a::b");
  EXPECT_EQ(entries[1].pattern, "{lambda()#1}");
  EXPECT_EQ(problems.view(),
            "f:5: 'race' has no colon; an entry is TYPE:PATTERN\n"
            "f:6: the pattern is empty; write 'mutex:*' to match everything\n"
            "f:7: '1' is no fingerprint, which is 16 of 0-9 and a-f\n");
}

TEST(Suppressions, MatchPartsAndEnds) {
  for (const char* pattern : {"*", "bar", "^foo", "bar$", "^foobarbar$", "f*b*r$", "^*oo", "foo*$"})
    EXPECT_TRUE(matches_pattern(pattern, "foobarbar")) << pattern;
  for (const char* pattern : {"baz", "^bar", "foo$", "^foobar$", "bar*foo", "barbar*bar$"})
    EXPECT_FALSE(matches_pattern(pattern, "foobarbar")) << pattern;
  EXPECT_FALSE(matches_pattern("*", ""));
}

TEST(Names, FoldOnlyTheStandardLibrary) {
  const std::string string = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";
  EXPECT_EQ(text_of(Folded{"f(std::vector<" + string + ", std::allocator<" + string + " > > const&)"}),
            "f(std::vector<std::string> const&)");
  EXPECT_EQ(
      text_of(Folded{"std::thread::_State_impl<std::thread::_Invoker<std::tuple<void (*)(Ledger const*)> > >::run()"}),
      "std::thread::_State_impl<...>::run()");
  for (const char* name : {"Own<a_very_long_argument_name, std::allocator<int>, and_one_more>::get()",
                           "std::operator<(A, B<int>)", "std::vector<int", "mystd::less<x, std::hash<x>>"})
    EXPECT_EQ(text_of(Folded{name}), name);
}

TEST(Names, AreBriefWithoutTheirTypes) {
  EXPECT_EQ(text_of(Brief{"std::pair<a, b> (anonymous namespace)::Box<c>::get<int>(d&) const &"}), "Box::get");
  EXPECT_EQ(text_of(Brief{"std::set<int>::erase[abi:cxx11](int)"}), "std::set::erase");
  EXPECT_EQ(text_of(Brief{"bool Less<A>::operator()<B>(B, B)"}), "Less::operator()");
  EXPECT_EQ(text_of(Brief{"operator new[](unsigned long)"}), "operator new[]");
}

TEST(Names, AreBareAsLineTablesGiveThem) {
  for (const char* name : {"get", "get<int>", "std::pair<a, b> (anonymous namespace)::Box<c>::get<int>(d&) const &",
                           "get[abi:cxx11](int) [clone .cold]", "get.part.0", "A::operator<(B)::Local::get()"})
    EXPECT_EQ(bare_name(name), "get") << name;
  for (const char* name : {"operator()", "main::{lambda(int)#2}::operator()(int) const", "bool operator< <T>(A, B)",
                           "operator new[](unsigned long)"})
    EXPECT_EQ(bare_name(name), "operator") << name;
}

TEST(Names, StayText) {
  EXPECT_EQ(text_of(Printable{"a\n\033[0m"}), "a??[0m");
  EXPECT_EQ(text_of(JsonString{"\"\\\n\xc3\xa9\xff\xed\xa0\x80\xe2"}),
            "\"\\\"\\\\\\u000a\xc3\xa9\\ufffd\\ufffd\\ufffd\\ufffd\\ufffd\"");
}

}  // namespace
}  // namespace omnisan
