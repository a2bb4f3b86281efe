// What a prebuilt function does with its arguments. docs/contracts.md describes the language.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "abi/types.h"

namespace omnisan {

// ROW(constant, spelling, least operands, most operands)
#define OMNISAN_CONTRACT_FUNCTIONS(ROW) \
  ROW(kMin, "min", 2, 2)                \
  ROW(kLength, "length", 1, 2)          \
  ROW(kWideLength, "wide_length", 1, 2) \
  ROW(kPointers, "pointers", 1, 1)      \
  ROW(kDigits, "digits", 1, 2)          \
  ROW(kWideDigits, "wide_digits", 1, 2) \
  ROW(kShort, "short", 1, 1)            \
  ROW(kInt, "int", 1, 1)                \
  ROW(kLong, "long", 1, 1)              \
  ROW(kOld, "old", 1, 1)                \
  ROW(kErrno, "errno", 0, 0)            \
  ROW(kCaughtException, "caught_exception", 0, 0)

#define OMNISAN_CONTRACT_EFFECTS(ROW)                    \
  ROW(kReads, "reads", 2, 2)                             \
  ROW(kPeeks, "peeks", 2, 2)                             \
  ROW(kWrites, "writes", 2, 2)                           \
  ROW(kReadsString, "reads_string", 1, 2)                \
  ROW(kWritesString, "writes_string", 1, 2)              \
  ROW(kReadsWide, "reads_wide", 1, 2)                    \
  ROW(kWritesWide, "writes_wide", 1, 2)                  \
  ROW(kReadsVector, "reads_vector", 2, 3)                \
  ROW(kWritesVector, "writes_vector", 2, 3)              \
  ROW(kCompares, "compares", 3, 3)                       \
  ROW(kComparesStrings, "compares_strings", 2, 3)        \
  ROW(kComparesCaseless, "compares_caseless", 2, 3)      \
  ROW(kComparesWide, "compares_wide", 2, 3)              \
  ROW(kSeeks, "seeks", 4, 4)                             \
  ROW(kSeeksString, "seeks_string", 2, 2)                \
  ROW(kSeeksCaseless, "seeks_caseless", 2, 2)            \
  ROW(kDisjoint, "disjoint", 4, 4)                       \
  ROW(kPrints, "prints", 1, 1)                           \
  ROW(kPrintsWide, "prints_wide", 1, 1)                  \
  ROW(kScans, "scans", 1, 1)                             \
  ROW(kScansWide, "scans_wide", 1, 1)                    \
  ROW(kReadsState, "reads_state", 1, 1)                  \
  ROW(kChangesState, "changes_state", 1, 1)              \
  ROW(kChangesStateLocked, "changes_state_locked", 1, 1) \
  ROW(kChangesStream, "changes_stream", 1, 1)            \
  ROW(kRenews, "renews", 2, 2)                           \
  ROW(kAcquires, "acquires", 1, 1)                       \
  ROW(kReleases, "releases", 1, 1)                       \
  ROW(kReleasesAtExit, "releases_at_exit", 1, 1)         \
  ROW(kSynchronizes, "synchronizes", 1, 2)               \
  ROW(kSynchronizesAt, "synchronizes_at", 1, 1)          \
  ROW(kMaySynchronize, "may_synchronize", 0, 0)

#define ROW(constant, spelling, least, most) constant,
enum class Operation : u8 {
  kNumber,
  kParameter,
  kResult,
  kAdd,
  kSubtract,
  kMultiply,
  kShiftRight,
  kAnd,
  kBoth,
  kEither,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  OMNISAN_CONTRACT_FUNCTIONS(ROW)
};
enum class Verb : u8 { kDefined, OMNISAN_CONTRACT_EFFECTS(ROW) };
#undef ROW

// All values are signed 64-bit integers.
struct Expression {
  Operation operation;
  i64 value = 0;  // the number, or the parameter's index
  std::vector<Expression> operands;
};

// For an array: the effect happens `count` times, and its first address moves on by `step` bytes each time.
struct Repetition {
  Expression count;
  Expression step;
};

struct Contract;

struct Effect {
  bool synchronizes() const {
    return verb == Verb::kSynchronizes || verb == Verb::kSynchronizesAt || verb == Verb::kMaySynchronize;
  }
  bool orders() const {
    return synchronizes() || verb == Verb::kReleases || verb == Verb::kAcquires || verb == Verb::kReleasesAtExit;
  }
  bool scans() const { return verb == Verb::kScans || verb == Verb::kScansWide; }
  bool seeks() const { return verb == Verb::kSeeks || verb == Verb::kSeeksString || verb == Verb::kSeeksCaseless; }
  bool has_state() const {
    return verb == Verb::kReadsState || verb == Verb::kChangesState || verb == Verb::kChangesStateLocked;
  }
  bool has_format() const { return verb == Verb::kPrints || verb == Verb::kPrintsWide || scans(); }

  Verb verb;
  bool comes_after = false;          // the call
  std::vector<Expression> operands;  // a library's name has become its hash
  std::optional<Expression> condition;
  std::optional<Repetition> repetition;
  std::string state;                           // the name of hidden state
  std::shared_ptr<const Contract> definition;  // of a kDefined effect; the operands are its arguments
};

enum class Parameter : u8 { kUndescribed, kInteger, kPointer, kAddress };

struct Contract {
  // Whether the effects tell all that the function writes through this argument.
  bool describes(usize argument) const {
    if (!has_signature || argument >= parameters.size()) return has_signature;
    return parameters[argument] == Parameter::kInteger || parameters[argument] == Parameter::kPointer;
  }

  // In more ways than the effects tell.
  bool may_synchronize() const { return std::ranges::count(effects, Verb::kMaySynchronize, &Effect::verb) != 0; }

  bool has_signature = false;
  std::vector<Parameter> parameters;
  usize least_arguments = 0;
  bool takes_more = false;
  bool uses_result = false;
  std::vector<Effect> effects;
};

// What the lines that start with `define` have named so far.
struct Vocabulary {
  std::unordered_map<std::string, i64> numbers;
  std::unordered_map<std::string, std::shared_ptr<const Contract>> effects;
};

}  // namespace omnisan
