#include "base/fatal.h"

#include "base/system_call.h"
#include "base/text.h"

namespace omnisan {

void fatal(std::string_view message) {
  FixedText<1024> line;
  line << "==" << process_id() << "==OmniSanitizer: " << message << '\n';
  write_all(2, line.view());
  exit_process(1);
}

void assertion_failed(const char* condition, const char* file, int line) {
  FixedText<512> message;
  message << "internal error, please report it: " << file << ':' << line << ": " << condition;
  fatal(message.view());
}

}  // namespace omnisan
