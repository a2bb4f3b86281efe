// Reads its input as a binary, and as that binary's package of split units, and asks about its first addresses.
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string>

#include "symbolize/symbolizer.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace omnisan;
  const std::string path = "input-" + std::to_string(getpid());
  std::ofstream(path + ".dwp").write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));

  Symbolizer symbolizer;
  ElfFile* file = ElfFile::parse(symbolizer.arena(), {Reader({data, size}), path});
  Binary* binary = file == nullptr ? nullptr : symbolizer.add_binary(file, file->build_id());
  if (binary == nullptr) return 0;
  for (u64 address = 0x1000; address < 0x1400; address += 29) {
    for (const SourceFrame& frame : symbolizer.find_code(*binary, address)) {
      for (const std::string_view text : {frame.function, frame.file}) {
        if (!text.empty() && *text.end() != '\0') std::abort();
      }
    }
    symbolizer.find_data(*binary, address);
  }
  return 0;
}
