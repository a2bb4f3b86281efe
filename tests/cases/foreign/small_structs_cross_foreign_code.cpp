// expect: clean
// flags: -std=c++17
// Right after structs with unset bytes were passed and returned, set ones come back
// from prebuilt code by value, and prebuilt code passes one to a virtual function.
#include <charconv>
#include <cstdlib>
#include <locale>
#include <ostream>

struct Blank {
  unsigned char bytes[16];
};
Blank kept;
static div_t (*volatile divide)(int, int) = div;
static ldiv_t (*volatile divide_long)(long, long) = ldiv;

__attribute__((noinline)) Blank second_of(Blank first, Blank second) { return kept = first, second; }

__attribute__((noinline)) void pass_unset_structs() {
  Blank* volatile unset = new Blank;
  kept = second_of(*unset, *unset);
  delete unset;
}

struct Counter : std::streambuf {
  int written = 0;
  int overflow(int byte) override { return written++, byte; }
};

struct Tally : std::num_put<char> {
  iter_type do_put(iter_type out, std::ios_base&, char, long count) const override {
    while (count-- > 0) *out++ = '|';
    return out;
  }
};

int main() {
  pass_unset_structs();
  if (div_t parts = divide(17, 5); parts.quot != 3 || parts.rem != 2) return 1;
  pass_unset_structs();
  if (ldiv_t parts = divide_long(17, 5); parts.quot != 3 || parts.rem != 2) return 2;

  Counter counter;
  std::ostream stream(&counter);
  stream.imbue(std::locale(std::locale::classic(), new Tally));
  pass_unset_structs();
  stream << 4L;
  if (counter.written != 4) return 3;

  char text[32];
  double parsed;
  pass_unset_structs();
  auto printed = std::to_chars(text, text + sizeof text, 2.5);
  if (printed.ec != std::errc() || printed.ptr != text + 3 || text[1] != '.') return 4;
  pass_unset_structs();
  auto scanned = std::from_chars(text, printed.ptr, parsed);
  return scanned.ec == std::errc() && scanned.ptr == printed.ptr && parsed == 2.5 ? 0 : 5;
}
