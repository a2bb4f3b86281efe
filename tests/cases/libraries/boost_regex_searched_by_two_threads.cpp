// expect: clean
// flags: -std=c++17 -lboost_regex
// needs: libboost-regex-dev
// Two threads search their own strings with one constant boost::regex, whose library pools its scratch blocks.
#include <unistd.h>
#include <boost/regex.hpp>
#include <thread>

int main() {
  const boost::regex pattern("(a+)(b*)c");
  auto search = [&] {
    for (int i = 0; i < 50; ++i) {
      if (!boost::regex_search(std::string("xaaabbc"), pattern)) abort();
      usleep(200);
    }
  };
  std::thread one(search), other(search);
  one.join();
  other.join();
}
