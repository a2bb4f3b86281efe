// The handlers that the checks of -fsanitize=undefined call. Each one's data starts with its place in the source.
#include <array>

#include "check/describe.h"
#include "check/undefined/dynamic_type.h"
#include "check/undefined/values.h"
#include "entry/entry_points.h"
#include "report/reporter.h"
#include "symbolize/symbolize.h"

// Compiled code looks here first for the hash of a virtual table and a static type that are known to fit.
extern "C" {
__attribute__((visibility("default"))) constinit omnisan::uptr __ubsan_vptr_type_cache[128] = {};
}

namespace omnisan {
namespace {

// One failed check. Its handler starts the message with the check's name in -fsanitize=.
struct Failure {
  FixedText<1024> message;
  uptr address = 0;  // of memory that is worth describing
};

void report_failure(Caller caller, const SourcePlace& place, bool is_fatal, FunctionRef<void(Failure&)> explain) {
  // After a fatal check there is no code to return to, so it cannot be turned off.
  if (!options.detect_undefined_behavior && !is_fatal) return;
  in_runtime([&](Thread& thread) {
    if (!is_first_occurrence(Kind::kUndefinedBehavior, hash_mix(address_of(&place), caller.pc))) return;
    Failure failure;
    explain(failure);
    Finding finding{.kind = Kind::kUndefinedBehavior, .address = failure.address};
    finding.add({.role = Role::kRemark,
                 .thread = thread.id,
                 .stack = thread.full_stack(caller),
                 .name = failure.message.c_str(),
                 .file = place.file,
                 .line = place.file != nullptr ? place.line : 0});
    if (finding.address != 0) describe_address(finding);
    submit(finding);
  });
  if (is_fatal) exit_after_finding();
}

struct OneType {
  SourcePlace place;
  const TypeDescriptor& type;
};

struct TwoTypes {
  SourcePlace place;
  const TypeDescriptor& first;
  const TypeDescriptor& second;
};

struct TypeMismatch : OneType {
  u8 alignment_log;
  u8 use;
};

struct DynamicTypeMismatch : OneType {
  const TypeInfo& wanted;
  u8 use;
};

struct AlignmentAssumption {
  SourcePlace place;
  SourcePlace assumed_at;
  const TypeDescriptor& type;
};

struct ImplicitConversion : TwoTypes {
  u8 kind;
  u32 bit_field_width;
};

struct InvalidBuiltin {
  SourcePlace place;
  u8 kind;
};

struct NullArgument {
  SourcePlace place;
  SourcePlace declared_at;
  int position;
};

struct PlaceOnly {
  SourcePlace place;
};

const char* name_of_use(u8 use) {
  constexpr const char* kUses[] = {"load of",
                                   "store to",
                                   "reference binding to",
                                   "member access within",
                                   "member call on",
                                   "constructor call on",
                                   "downcast of",
                                   "downcast of",
                                   "upcast of",
                                   "cast to virtual base of",
                                   "_Nonnull binding to",
                                   "dynamic operation on"};
  return use < std::size(kUses) ? kUses[use] : "use of";
}

const char* overflow_check(const TypeDescriptor& type) {
  return type.is_signed() ? "signed-integer-overflow: " : "unsigned-integer-overflow: ";
}

template <char kOperator>
void explain_overflow(Failure& out, const OneType& data, uptr left, uptr right) {
  out.message << overflow_check(data.type) << CheckedValue{data.type, left} << ' ' << kOperator << ' '
              << CheckedValue{data.type, right} << " cannot be represented in type " << data.type;
}

void explain_negation(Failure& out, const OneType& data, uptr value) {
  out.message << overflow_check(data.type) << "the negation of " << CheckedValue{data.type, value}
              << " cannot be represented in type " << data.type;
}

void explain_division(Failure& out, const OneType& data, uptr left, uptr right) {
  if (CheckedValue{data.type, right}.is_negative()) return explain_overflow<'/'>(out, data, left, right);
  out.message << (data.type.kind == TypeDescriptor::Kind::kFloat ? "float" : "integer")
              << "-divide-by-zero: " << CheckedValue{data.type, left} << " is divided by zero";
}

void explain_shift(Failure& out, const TwoTypes& data, uptr left, uptr right) {
  const CheckedValue base{data.first, left};
  const CheckedValue exponent{data.second, right};
  if (exponent.is_negative()) {
    out.message << "shift-exponent: shift by the negative amount " << exponent;
  } else if (static_cast<unsigned __int128>(exponent.as_integer()) >= data.first.bits()) {
    out.message << "shift-exponent: shift by " << exponent << " is too far for type " << data.first;
  } else if (base.is_negative()) {
    out.message << "shift-base: left shift of the negative value " << base;
  } else {
    out.message << "shift-base: " << base << " << " << exponent << " cannot be represented in type " << data.first;
  }
}

void explain_index(Failure& out, const TwoTypes& data, uptr index) {
  out.message << "bounds: index " << CheckedValue{data.second, index} << " is out of bounds for type " << data.first;
}

void explain_array_length(Failure& out, const OneType& data, uptr length) {
  out.message << "vla-bound: a variable-length array has the length " << CheckedValue{data.type, length};
}

void explain_float_cast(Failure& out, const TwoTypes& data, uptr value) {
  out.message << "float-cast-overflow: " << CheckedValue{data.first, value} << " is outside the range of type "
              << data.second;
}

void explain_loaded_value(Failure& out, const OneType& data, uptr value) {
  const std::string_view name = data.type.name();
  out.message << (name == "'bool'" || name == "'_Bool'" || name.ends_with("(aka 'bool')") ? "bool" : "enum")
              << ": load of " << CheckedValue{data.type, value} << ", which is no value of type " << data.type;
}

void explain_conversion(Failure& out, const ImplicitConversion& data, uptr from, uptr to) {
  constexpr const char* kChecks[] = {"implicit-integer-truncation", "implicit-unsigned-integer-truncation",
                                     "implicit-signed-integer-truncation", "implicit-integer-sign-change",
                                     "implicit-signed-integer-truncation"};
  const bool is_known = data.kind < std::size(kChecks) && data.bit_field_width == 0;
  out.message << (is_known ? kChecks[data.kind] : "implicit-bitfield-conversion") << ": conversion from " << data.first
              << " to " << data.second << " changed " << CheckedValue{data.first, from} << " to "
              << CheckedValue{data.second, to};
}

void explain_builtin(Failure& out, const InvalidBuiltin& data) {
  constexpr const char* kMistakes[] = {"zero is passed to __builtin_ctz", "zero is passed to __builtin_clz",
                                       "an assumption is false"};
  out.message << "builtin: " << (data.kind < std::size(kMistakes) ? kMistakes[data.kind] : "an argument is invalid");
}

void explain_pointer_use(Failure& out, const TypeMismatch& data, uptr pointer) {
  const usize alignment = usize{1} << data.alignment_log;
  out.address = pointer;
  if (pointer == 0) {
    out.message << "null: " << name_of_use(data.use) << " a null pointer of type " << data.type;
  } else if (pointer % alignment != 0) {
    out.message << "alignment: " << name_of_use(data.use) << " a misaligned address for type " << data.type
                << ", which needs an alignment of " << alignment;
  } else {
    out.message << "object-size: " << name_of_use(data.use) << " an address with too little room for type "
                << data.type;
  }
}

void explain_assumption(Failure& out, const AlignmentAssumption& data, uptr pointer, uptr alignment, uptr offset) {
  out.address = pointer;
  out.message << "alignment: a pointer of type " << data.type << " was assumed to have an alignment of " << alignment;
  if (offset != 0) out.message << " at offset " << offset;
}

void explain_pointer_overflow(Failure& out, const PlaceOnly& /*data*/, uptr base, uptr result) {
  out.message << "pointer-overflow: ";
  if (base == 0) {
    out.message << "the offset " << static_cast<i64>(result) << " is added to a null pointer";
  } else {
    out.message << "arithmetic on " << Hex{base} << " overflowed to " << Hex{result};
  }
}

void explain_function_type(Failure& out, const OneType& data, uptr function) {
  out.message << "function: call of ";
  symbolize_code(function, [&](const SourceFrame& frame) {
    if (!frame.inlined) out.message << (frame.function.empty() ? "a function" : frame.function);
  });
  out.message << " through a pointer of the wrong type " << data.type;
}

template <bool kIsAttribute>
void explain_null_argument(Failure& out, const NullArgument& data) {
  out.message << (kIsAttribute ? "nonnull-attribute" : "nullability-arg") << ": a null pointer is passed as argument "
              << data.position << ", which is declared never to be null";
}

// Its place is that of the declaration.
template <bool kIsAttribute>
void explain_null_result(Failure& out, const PlaceOnly& /*data*/) {
  out.message << (kIsAttribute ? "returns-nonnull-attribute" : "nullability-return")
              << ": a null pointer is returned in spite of the declaration";
}

template <typename Data, typename... Values>
void handle(Caller caller, bool is_fatal, void (*explain)(Failure&, const Data&, Values...), const Data& data,
            std::array<uptr, 3> values) {
  report_failure(caller, data.place, is_fatal, [&](Failure& out) {
    [&]<usize... kIndex>(std::index_sequence<kIndex...>) {
      explain(out, data, values[kIndex]...);
    }(std::index_sequence_for<Values...>{});
  });
}

void check_dynamic_type(Caller caller, bool is_fatal, const DynamicTypeMismatch& data, uptr object, uptr hash) {
  static constinit std::atomic<uptr> fitting[1 << 16];
  std::atomic<uptr>& known = fitting[hash_mix(hash) % std::size(fitting)];
  const bool is_known = known.load(std::memory_order_relaxed) == hash;
  const std::optional<DynamicType> type = is_known ? std::nullopt : DynamicType::of(object);
  if (is_known || (type && type->is(data.wanted))) {
    known.store(hash, std::memory_order_relaxed);
    return __atomic_store_n(&__ubsan_vptr_type_cache[hash % std::size(__ubsan_vptr_type_cache)], hash,
                            __ATOMIC_RELAXED);
  }
  report_failure(caller, data.place, is_fatal, [&](Failure& out) {
    out.address = object;
    out.message << "vptr: " << name_of_use(data.use) << " an object that is not of type " << data.type;
    if (type) {
      out.message << " (its mangled type is " << type->whole->mangled_name << ')';
    } else {
      out.message << " (it has no valid virtual table)";
    }
  });
}

}  // namespace

// A handler has up to three arguments behind its data. The registers of those that it lacks are not read.
#define OMNISAN_HANDLER_FORM(name, is_fatal, Data, explain)                             \
  OMNISAN_EXPORT void __ubsan_handle_##name(const Data& data, uptr a, uptr b, uptr c) { \
    handle(OMNISAN_COMPILED_CALLER(), is_fatal, explain, data, {a, b, c});              \
  }

#define OMNISAN_HANDLER(name, Data, explain)       \
  OMNISAN_HANDLER_FORM(name, false, Data, explain) \
  OMNISAN_HANDLER_FORM(name##_abort, true, Data, explain)

OMNISAN_HANDLER(add_overflow, OneType, explain_overflow<'+'>)
OMNISAN_HANDLER(sub_overflow, OneType, explain_overflow<'-'>)
OMNISAN_HANDLER(mul_overflow, OneType, explain_overflow<'*'>)
OMNISAN_HANDLER(negate_overflow, OneType, explain_negation)
OMNISAN_HANDLER(divrem_overflow, OneType, explain_division)
OMNISAN_HANDLER(shift_out_of_bounds, TwoTypes, explain_shift)
OMNISAN_HANDLER(out_of_bounds, TwoTypes, explain_index)
OMNISAN_HANDLER(vla_bound_not_positive, OneType, explain_array_length)
OMNISAN_HANDLER(float_cast_overflow, TwoTypes, explain_float_cast)
OMNISAN_HANDLER(load_invalid_value, OneType, explain_loaded_value)
OMNISAN_HANDLER(implicit_conversion, ImplicitConversion, explain_conversion)
OMNISAN_HANDLER(invalid_builtin, InvalidBuiltin, explain_builtin)
OMNISAN_HANDLER(type_mismatch_v1, TypeMismatch, explain_pointer_use)
OMNISAN_HANDLER(alignment_assumption, AlignmentAssumption, explain_assumption)
OMNISAN_HANDLER(pointer_overflow, PlaceOnly, explain_pointer_overflow)
OMNISAN_HANDLER(function_type_mismatch, OneType, explain_function_type)
OMNISAN_HANDLER(nonnull_arg, NullArgument, explain_null_argument<true>)
OMNISAN_HANDLER(nullability_arg, NullArgument, explain_null_argument<false>)
OMNISAN_HANDLER(nonnull_return_v1, PlaceOnly, explain_null_result<true>)
OMNISAN_HANDLER(nullability_return_v1, PlaceOnly, explain_null_result<false>)

OMNISAN_EXPORT void __ubsan_handle_builtin_unreachable(const PlaceOnly& data) {
  report_failure(OMNISAN_COMPILED_CALLER(), data.place, true,
                 [](Failure& out) { out.message << "unreachable: a point that is declared unreachable was reached"; });
}

OMNISAN_EXPORT void __ubsan_handle_missing_return(const PlaceOnly& data) {
  report_failure(OMNISAN_COMPILED_CALLER(), data.place, true,
                 [](Failure& out) { out.message << "return: the function ends without returning its value"; });
}

OMNISAN_EXPORT void __ubsan_handle_dynamic_type_cache_miss(const DynamicTypeMismatch& data, uptr object, uptr hash) {
  check_dynamic_type(OMNISAN_COMPILED_CALLER(), false, data, object, hash);
}

OMNISAN_EXPORT void __ubsan_handle_dynamic_type_cache_miss_abort(const DynamicTypeMismatch& data, uptr object,
                                                                 uptr hash) {
  check_dynamic_type(OMNISAN_COMPILED_CALLER(), true, data, object, hash);
}

}  // namespace omnisan
