// The grammar of a file of contracts.
#pragma once

#include <string_view>

#include "plugin/contracts/contract.h"

namespace omnisan {

// After a mistake it takes no more text until `recover`, so that the rules need not test for one at each step.
class ContractParser {
 public:
  // Without names if the line has only added to the vocabulary.
  struct Line {
    std::vector<std::string> names;
    Contract contract;
  };

  ContractParser(std::string_view text, Vocabulary& vocabulary);

  // Skips blank lines and comments.
  bool at_end();
  void version();
  Line next();

  usize line() const { return line_; }
  // Empty if there was no mistake.
  const std::string& mistake() const { return mistake_; }
  // Goes on behind the contract that has the mistake.
  void recover();

 private:
  bool take_define();
  void define();
  void parameters();
  void effects();
  Effect effect();
  void clauses(Effect& effect);
  void check(const Effect& effect, std::string_view spelling);
  void operands(std::vector<Expression>& list, std::string_view spelling, usize least, usize most);
  Expression expression(usize precedence = 0);
  Expression primary();

  void skip_blanks();
  bool take(std::string_view symbol);
  bool take_word(std::string_view wanted);
  bool take_separator(std::string_view symbol);
  std::string_view word(std::string_view more_letters = {});
  void expect(std::string_view symbol);
  void expect_end_of_line(std::string_view alternatives);
  void fail(const std::string& cause);
  void fail_expecting(const std::string& wanted);

  std::string_view rest_;
  Vocabulary& vocabulary_;
  usize line_ = 1;
  std::string mistake_;
  Contract contract_;
  std::vector<std::string_view> parameter_names_;
  bool after_call_ = false;
  bool in_definition_ = false;
  usize nodes_ = 0;
};

}  // namespace omnisan
