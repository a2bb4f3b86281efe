#include "plugin/contracts/parser.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "abi/fnv.h"

namespace omnisan {
namespace {

template <typename Meaning>
struct Word {
  Meaning meaning;
  std::string_view spelling;
  usize least;
  usize most;
};

#define ROW(constant, spelling, least, most) {Operation::constant, spelling, least, most},
constexpr Word<Operation> kFunctions[] = {OMNISAN_CONTRACT_FUNCTIONS(ROW)};
#undef ROW
#define ROW(constant, spelling, least, most) {Verb::constant, spelling, least, most},
constexpr Word<Verb> kVerbs[] = {OMNISAN_CONTRACT_EFFECTS(ROW)};
#undef ROW

struct Operator {
  std::string_view symbol;
  Operation operation;
  usize precedence;
};

// One that starts like another comes before it.
constexpr Operator kOperators[] = {
    {"or", Operation::kEither, 0},     {"and", Operation::kBoth, 1},       {"==", Operation::kEqual, 2},
    {"!=", Operation::kNotEqual, 2},   {"<=", Operation::kLessOrEqual, 2}, {">=", Operation::kGreaterOrEqual, 2},
    {">>", Operation::kShiftRight, 4}, {"<", Operation::kLess, 2},         {">", Operation::kGreater, 2},
    {"&", Operation::kAnd, 3},         {"+", Operation::kAdd, 5},          {"-", Operation::kSubtract, 5},
    {"*", Operation::kMultiply, 6},
};

// Bounds the recursion over an expression.
constexpr usize kMostNodes = 200;
// Definitions that use each other could otherwise double the code with each line.
constexpr usize kMostEffectsOfDefinition = 200;

usize count_effects(const Contract& contract) {
  usize count = contract.effects.size();
  for (const Effect& effect : contract.effects) count += effect.definition ? count_effects(*effect.definition) : 0;
  return count;
}

std::string quoted(std::string_view text) { return "'" + std::string(text) + "'"; }

// Never zero, which stands for no library.
i64 hash_of(std::string_view name) { return static_cast<i64>(fnv1a(name) | 1); }

}  // namespace

ContractParser::ContractParser(std::string_view text, Vocabulary& vocabulary) : rest_(text), vocabulary_(vocabulary) {
  if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
}

bool ContractParser::at_end() {
  while (take("\r\n") || take("\n") || take("\r")) ++line_;
  return rest_.empty();
}

void ContractParser::version() {
  if (rest_.find('\0') != std::string_view::npos) return fail("this is not UTF-8 text; save the file as UTF-8");
  if (at_end()) return;
  if (!take_word("version")) return fail_expecting("'version 1' before the first contract");
  if (const std::string_view number = word("."); number != "1") {
    return fail("this omnisan reads contracts of version 1, not " + quoted(number));
  }
  expect_end_of_line("");
}

ContractParser::Line ContractParser::next() {
  contract_ = {};
  parameter_names_.clear();
  after_call_ = false;
  in_definition_ = take_define();
  if (in_definition_) return define(), Line{};
  std::vector<std::string> names;
  do {
    names.emplace_back(word("*$."));
    if (names.back().empty()) fail_expecting("the name of a function");
  } while (take_separator("|"));
  if (rest_.starts_with("::")) fail("a C++ function goes by its mangled name, as nm prints it");
  if (take("(")) parameters();
  if (take_separator(":")) effects();
  expect_end_of_line(contract_.effects.empty() ? "':' or " : "';' or ");
  return {std::move(names), std::move(contract_)};
}

void ContractParser::recover() {
  mistake_.clear();
  for (skip_blanks(); !rest_.empty() && rest_[0] != '\n' && rest_[0] != '\r'; skip_blanks()) {
    const std::string_view name = word();
    if (name == "and" || name == "or") at_end();
    if (name.empty() && !take_separator(";") && !take_separator(":") && !take_separator("|")) rest_.remove_prefix(1);
  }
}

// A function may be called "define" too, but then no word follows.
bool ContractParser::take_define() {
  const std::string_view before = rest_;
  const bool starts_so = take_word("define");
  const std::string_view behind = rest_;
  const bool defines = starts_so && !word().empty();
  rest_ = defines ? behind : before;
  return defines;
}

void ContractParser::define() {
  const std::string name(word("."));
  if (std::isdigit(name[0]) != 0 || name == "result" || name == "then")
    return fail(quoted(name) + " cannot be defined");
  if (vocabulary_.numbers.contains(name) || vocabulary_.effects.contains(name) ||
      std::ranges::count(kVerbs, name, &Word<Verb>::spelling) != 0) {
    return fail(quoted(name) + " has a meaning already");
  }
  if (take("=")) {
    nodes_ = 0;
    const bool is_negative = take("-");
    const Expression number = primary();
    if (number.operation != Operation::kNumber) fail("only a number can be given a name");
    expect_end_of_line("");
    if (mistake_.empty()) vocabulary_.numbers[name] = is_negative ? -number.value : number.value;
    return;
  }
  if (!take("(")) return fail_expecting("'=' or '('");
  parameters();
  const bool starts_with_pointer = !contract_.parameters.empty() && contract_.parameters[0] == Parameter::kPointer;
  if (!starts_with_pointer || contract_.takes_more) fail("an effect takes a pointer first, and has no '...'");
  if (!take_separator(":")) fail_expecting("':'");
  effects();
  expect_end_of_line("';' or ");
  if (count_effects(contract_) > kMostEffectsOfDefinition)
    fail(quoted(name) + " stands for more than " + std::to_string(kMostEffectsOfDefinition) + " effects");
  if (mistake_.empty()) vocabulary_.effects[name] = std::make_shared<const Contract>(std::move(contract_));
}

void ContractParser::effects() {
  do {
    contract_.effects.push_back(effect());
  } while (take_separator(";"));
}

void ContractParser::parameters() {
  contract_.has_signature = true;
  if (take(")")) return;
  do {
    contract_.takes_more = take("...");
    if (contract_.takes_more) break;
    const Parameter marked = take("*") ? Parameter::kPointer : take("@") ? Parameter::kAddress : Parameter::kInteger;
    const std::string_view name = word();
    if (name.empty()) return fail_expecting("a parameter");
    if (name == "result") return fail("'result' cannot name a parameter");
    if (name != "_" && std::ranges::count(parameter_names_, name) != 0) {
      return fail("two parameters are named " + quoted(name));
    }
    parameter_names_.push_back(name);
    contract_.parameters.push_back(name == "_" && marked == Parameter::kInteger ? Parameter::kUndescribed : marked);
    if (name != "_" || !take("?")) contract_.least_arguments = contract_.parameters.size();
  } while (take(","));
  expect(")");
}

Effect ContractParser::effect() {
  nodes_ = 0;
  after_call_ |= take_word("then");
  if (after_call_ && in_definition_) fail("a definition has no 'then': all of it happens where it is used");
  const std::string_view spelling = word();
  Effect effect{Verb::kDefined, after_call_};
  Word<Verb> verb{};
  if (const auto* known = std::ranges::find(kVerbs, spelling, &Word<Verb>::spelling); known != std::end(kVerbs)) {
    verb = *known;
    effect.verb = verb.meaning;
  } else if (const auto defined = vocabulary_.effects.find(std::string(spelling));
             defined != vocabulary_.effects.end()) {
    effect.definition = defined->second;
    verb.least = verb.most = effect.definition->parameters.size();
  } else {
    spelling.empty() ? fail_expecting("an effect") : fail("unknown effect " + quoted(spelling));
    return {};
  }
  expect("(");
  if (effect.verb == Verb::kSynchronizes || effect.has_state()) {
    const std::string_view name = word();
    if (name.empty()) fail_expecting(effect.has_state() ? "a name for the state" : "a name for the library");
    if (effect.has_state()) effect.state = name;
    effect.operands.push_back({Operation::kNumber, hash_of(name)});
  }
  operands(effect.operands, spelling, verb.least, verb.most);
  clauses(effect);
  if (mistake_.empty()) check(effect, spelling);
  return effect;
}

void ContractParser::clauses(Effect& effect) {
  if (take_word("for")) {
    Expression count = expression();
    if (!take_word("by")) fail_expecting("'by' and the size of an element");
    effect.repetition = {std::move(count), expression()};
  }
  if (take_word("if")) effect.condition = expression();
}

void ContractParser::check(const Effect& effect, std::string_view spelling) {
  if (effect.verb == Verb::kMaySynchronize) {
    if (after_call_ || effect.condition || effect.repetition || in_definition_)
      fail(quoted(spelling) + " holds for a whole call, so it takes no 'then', 'if', 'for' or 'define'");
    if (std::ranges::any_of(contract_.effects, &Effect::synchronizes)) fail("a function synchronizes only once");
    return;
  }
  const Expression& first = effect.operands[0];
  const bool is_parameter = first.operation == Operation::kParameter;
  if (is_parameter && contract_.parameters[first.value] == Parameter::kInteger) {
    const std::string name(parameter_names_[first.value]);
    fail(quoted(spelling) + " takes an address first; if " + quoted(name) + " is one, declare it as '*" + name + "'");
  }
  if (effect.has_format() && !is_parameter) fail(quoted(spelling) + " takes the name of a parameter");
  const bool needs_result = effect.scans() || effect.seeks();
  if ((needs_result || effect.has_format() || effect.synchronizes() || effect.has_state()) && effect.repetition)
    fail(quoted(spelling) + " cannot be repeated with 'for'");
  if ((needs_result || effect.has_format() || effect.synchronizes()) && in_definition_)
    fail(quoted(spelling) + " belongs to one call, and cannot be part of a definition");
  if (needs_result && !after_call_) fail(quoted(spelling) + " needs the result, so it must come after 'then'");
  contract_.uses_result |= needs_result;
  if (!effect.synchronizes()) return;
  if (after_call_) fail(quoted(spelling) + " spans the call, so it must come before 'then'");
  if (std::ranges::any_of(contract_.effects, &Effect::synchronizes)) fail("a function synchronizes only once");
}

// Up to the closing parenthesis.
void ContractParser::operands(std::vector<Expression>& list, std::string_view spelling, usize least, usize most) {
  if (!take(")")) {
    while (list.empty() || take(",")) list.push_back(expression());
    expect(")");
  }
  if (list.size() >= least && list.size() <= most) return;
  fail(quoted(spelling) + " takes " + std::to_string(least) + (most != least ? " or " + std::to_string(most) : "") +
       (most == 1 ? " operand, not " : " operands, not ") + std::to_string(list.size()));
}

Expression ContractParser::expression(usize precedence) {
  Expression left = primary();
  for (;;) {
    skip_blanks();
    const auto* found = std::ranges::find_if(
        kOperators, [&](const Operator& candidate) { return rest_.starts_with(candidate.symbol); });
    if (found == std::end(kOperators) || found->precedence < precedence) return left;
    const bool is_word = std::isalpha(found->symbol[0]) != 0;
    if (!(is_word ? take_word(found->symbol) : take(found->symbol))) return left;
    if (is_word) at_end();  // a condition goes on in the next line
    left = {found->operation, 0, {std::move(left), expression(found->precedence + 1)}};
  }
}

Expression ContractParser::primary() {
  if (++nodes_ > kMostNodes) fail("this effect has more than " + std::to_string(kMostNodes) + " terms");
  if (take("-")) return {Operation::kSubtract, 0, {{Operation::kNumber}, primary()}};
  if (take("(")) {
    Expression inner = expression();
    expect(")");
    return inner;
  }
  const std::string_view name = word(".");
  Expression made{Operation::kNumber};
  if (name.empty()) {
    fail_expecting("a value");
  } else if (std::isdigit(name[0]) != 0) {
    const bool is_hex = name.starts_with("0x");
    const auto [end, error] =
        std::from_chars(name.begin() + (is_hex ? 2 : 0), name.end(), made.value, is_hex ? 16 : 10);
    if (end != name.end() || error != std::errc{}) fail(quoted(name) + " is not a 64-bit number");
  } else if (take("(")) {
    const auto* function = std::ranges::find(kFunctions, name, &Word<Operation>::spelling);
    if (function == std::end(kFunctions)) return fail("unknown function " + quoted(name)), made;
    made.operation = function->meaning;
    if (in_definition_ && made.operation == Operation::kOld) fail("a definition gets an old value as an argument");
    const bool after_call = after_call_;
    after_call_ &= made.operation != Operation::kOld;
    operands(made.operands, name, function->least, function->most);
    after_call_ = after_call;
  } else if (name == "result") {
    if (!after_call_) fail("'result' is known only after 'then', and not in 'old'");
    contract_.uses_result = true;
    made.operation = Operation::kResult;
  } else {
    const auto parameter = std::ranges::find(parameter_names_, name);
    if (parameter != parameter_names_.end() && name != "_")
      return {Operation::kParameter, parameter - parameter_names_.begin()};
    const auto number = vocabulary_.numbers.find(std::string(name));
    if (number == vocabulary_.numbers.end()) return fail("unknown parameter " + quoted(name)), made;
    made.value = number->second;
  }
  return made;
}

void ContractParser::skip_blanks() {
  for (;;) {
    if (rest_.starts_with(' ') || rest_.starts_with('\t')) {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("\xc2\xa0")) {  // a no-break space, as pasted from a web page
      rest_.remove_prefix(2);
    } else if (rest_.starts_with('#')) {
      rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    } else {
      return;
    }
  }
}

bool ContractParser::take(std::string_view symbol) {
  skip_blanks();
  if (!mistake_.empty() || !rest_.starts_with(symbol)) return false;
  rest_.remove_prefix(symbol.size());
  return true;
}

bool ContractParser::take_word(std::string_view wanted) {
  skip_blanks();
  if (!rest_.starts_with(wanted)) return false;
  const std::string_view before = rest_;
  if (word() == wanted) return true;
  rest_ = before;
  return false;
}

// A contract goes on in the next line after one of these.
bool ContractParser::take_separator(std::string_view symbol) { return take(symbol) && (at_end(), true); }

std::string_view ContractParser::word(std::string_view more_letters) {
  skip_blanks();
  if (!mistake_.empty()) return {};
  const auto* end = std::ranges::find_if_not(rest_, [&](char letter) {
    return std::isalnum(static_cast<u8>(letter)) != 0 || letter == '_' || std::ranges::count(more_letters, letter) != 0;
  });
  const std::string_view found(rest_.begin(), end);
  rest_.remove_prefix(found.size());
  return found;
}

void ContractParser::expect(std::string_view symbol) {
  if (!take(symbol)) fail_expecting(quoted(symbol));
}

void ContractParser::expect_end_of_line(std::string_view alternatives) {
  skip_blanks();
  if (!rest_.empty() && rest_[0] != '\n' && rest_[0] != '\r') {
    fail_expecting(std::string(alternatives) + "the end of the line");
  }
}

void ContractParser::fail(const std::string& cause) {
  if (mistake_.empty()) mistake_ = cause;
}

void ContractParser::fail_expecting(const std::string& wanted) {
  skip_blanks();
  const std::string_view found = rest_.substr(0, std::min<usize>(rest_.find_first_of(" \t\r\n"), 20));
  fail("expected " + wanted + ", but found " + (found.empty() ? "the end of the line" : quoted(found)));
}

}  // namespace omnisan
