// `omnisan symbolize`: names addresses as llvm-symbolizer does, or fills in a report from a stripped binary.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <memory>
#include <system_error>

#include "tools/cli/commands.h"
#include "tools/cli/symbolize_log.h"

namespace omnisan::cli {
namespace {

struct Arguments {
  std::vector<std::string> operands;
  std::string log;
  std::vector<std::string> debug_directories;
  bool keeps_mangled_names = false;
};

struct Question {
  u64 address = 0;
  bool is_data = false;
};

std::optional<Question> parse_question(std::string_view text) {
  Question question{.is_data = text.starts_with("DATA ")};
  if (question.is_data || text.starts_with("CODE ")) text.remove_prefix(5);
  const std::string number(trim(text));
  if (number.empty() || number[0] < '0' || number[0] > '9') return std::nullopt;
  char* end = nullptr;
  errno = 0;
  question.address = std::strtoull(number.c_str(), &end, 0);
  return *end == '\0' && errno == 0 ? std::optional(question) : std::nullopt;
}

std::string_view or_unknown(std::string_view text) { return text.empty() ? "??" : text; }

void print_frames(std::span<const SourceFrame> frames) {
  if (frames.empty()) fmt::print("??\n??:0:0\n");
  for (const SourceFrame& frame : frames) {
    fmt::print("{}\n{}:{}:{}\n", or_unknown(frame.function), or_unknown(frame.file), frame.line, frame.column);
  }
  fmt::print("\n");
}

void print_variable(const GlobalVariable& variable) {
  fmt::print("{}\n{} {}\n{}\n\n", or_unknown(variable.name), variable.range.begin, variable.range.size(),
             variable.file.empty() ? "??:?" : fmt::format("{}:{}", variable.file, variable.line));
}

// A question that cannot be read is answered too, so that a program on the other end of a pipe stays in step.
bool answer(Symbolizer& symbolizer, Binary& binary, std::string_view text) {
  const std::optional<Question> question = parse_question(text);
  if (!question) {
    fmt::print(stderr, "omnisan: error: '{}' is not an address such as 0x1234\n", text);
    print_frames({});
  } else if (question->is_data) {
    print_variable(symbolizer.find_data(binary, question->address).value_or(GlobalVariable()));
  } else {
    print_frames(symbolizer.find_code(binary, question->address));
  }
  return question.has_value();
}

std::ifstream open_input(const std::string& path) {
  std::ifstream input(path);
  if (input) input.peek();  // a directory fails only now
  if (input.fail()) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  return input;
}

Binary& open_binary(Symbolizer& symbolizer, const std::string& path) {
  ElfFile* file = ElfFile::open(symbolizer.arena(), path);
  if (file == nullptr) {
    if (!std::filesystem::is_other(path)) open_input(path);
    throw std::runtime_error(path + " is not a 64-bit little-endian ELF file");
  }
  if (file->is_relocatable())
    throw std::runtime_error(path + " is an object file, and has no addresses until it is linked");
  Binary* binary = symbolizer.add_binary(file, file->build_id());
  if (binary == nullptr) throw std::bad_alloc();
  return *binary;
}

// Flushes the answers whenever it would wait for more.
void for_each_line(std::istream& input, FunctionRef<void(std::string_view)> visit) {
  for (std::string line; std::getline(input, line);) {
    visit(line);
    if (input.rdbuf()->in_avail() <= 0) std::fflush(stdout);
  }
}

void symbolize_addresses(Symbolizer& symbolizer, std::span<const std::string> operands) {
  if (operands.empty()) throw CLI::RequiredError("BINARY or --log");
  Binary& binary = open_binary(symbolizer, operands[0]);
  bool all_readable = true;
  const auto ask = [&](std::string_view text) {
    if (!trim(text).empty()) all_readable &= answer(symbolizer, binary, trim(text));
  };
  for (const std::string& text : operands.subspan(1)) ask(text);
  if (operands.size() == 1) for_each_line(std::cin, ask);
  if (!all_readable) throw CLI::RuntimeError(1);
}

void symbolize_log(Symbolizer& symbolizer, const Arguments& arguments) {
  LogFiller filler(symbolizer);
  for (const std::string& path : arguments.operands) filler.offer(path, open_binary(symbolizer, path));
  std::ifstream file;
  if (arguments.log != "-") file = open_input(arguments.log);
  for_each_line(file.is_open() ? file : std::cin, [&](std::string_view line) { fmt::print("{}", filler.fill(line)); });
}

void run(const Arguments& arguments) {
  std::ios::sync_with_stdio(false);
  const std::vector<std::string_view> directories(arguments.debug_directories.begin(),
                                                  arguments.debug_directories.end());
  Symbolizer symbolizer({.debug_directories = directories, .demangle = !arguments.keeps_mangled_names});
  if (arguments.log.empty()) {
    symbolize_addresses(symbolizer, arguments.operands);
  } else {
    symbolize_log(symbolizer, arguments);
  }
  if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the output");
}

}  // namespace

void add_symbolize_command(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand("symbolize", "Turn addresses into functions, files and lines");
  command->add_option("operands", arguments->operands,
                      "BINARY [ADDRESS...], with addresses from standard input if none are given.\n"
                      "With --log: unstripped binaries or debug files for the report's modules");
  command->add_option("--log", arguments->log, "Print this report with its frames filled in; - is standard input")
      ->type_name("FILE");
  command
      ->add_option("--debug-file-directory", arguments->debug_directories,
                   "Look for debug files here before /usr/lib/debug; may be repeated")
      ->type_name("DIR")
      ->allow_extra_args(false)
      ->check(CLI::ExistingDirectory.description(""));
  command->add_flag("--no-demangle", arguments->keeps_mangled_names, "Print names as the linker sees them");
  command->callback([arguments] { run(*arguments); });
}

}  // namespace omnisan::cli
