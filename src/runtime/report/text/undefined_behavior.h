// The sentences for the failed checks of -fsanitize=undefined.
#pragma once

#include "finding/failed_checks.h"
#include "report/text/checked_values.h"
#include "symbolize/symbolize.h"

namespace omnisan {

// One failed check. Its handler starts the message with the check's name in -fsanitize=.
struct Failure {
  FixedText<1024> message;
  uptr address = 0;                    // of memory that is worth describing
  const char* dynamic_type = nullptr;  // mangled
};

inline const char* name_of_use(u8 use) {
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

inline const char* overflow_check(const TypeDescriptor& type) {
  return type.is_signed() ? "signed-integer-overflow: " : "unsigned-integer-overflow: ";
}

template <char kOperator>
void explain_overflow(Failure& out, const OneType& data, uptr left, uptr right) {
  out.message << overflow_check(data.type) << CheckedValue{data.type, left} << ' ' << kOperator << ' '
              << CheckedValue{data.type, right} << " cannot be represented in type " << data.type;
}

inline void explain_negation(Failure& out, const OneType& data, uptr value) {
  out.message << overflow_check(data.type) << "the negation of " << CheckedValue{data.type, value}
              << " cannot be represented in type " << data.type;
}

inline void explain_division(Failure& out, const OneType& data, uptr left, uptr right) {
  if (CheckedValue{data.type, right}.is_negative()) return explain_overflow<'/'>(out, data, left, right);
  out.message << (data.type.kind == TypeDescriptor::Kind::kFloat ? "float" : "integer")
              << "-divide-by-zero: " << CheckedValue{data.type, left} << " is divided by zero";
}

inline void explain_shift(Failure& out, const TwoTypes& data, uptr left, uptr right) {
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

inline void explain_index(Failure& out, const TwoTypes& data, uptr index) {
  out.message << "bounds: index " << CheckedValue{data.second, index} << " is out of bounds for type " << data.first;
}

inline void explain_array_length(Failure& out, const OneType& data, uptr length) {
  out.message << "vla-bound: a variable-length array has the length " << CheckedValue{data.type, length};
}

inline void explain_float_cast(Failure& out, const TwoTypes& data, uptr value) {
  out.message << "float-cast-overflow: " << CheckedValue{data.first, value} << " is outside the range of type "
              << data.second;
}

inline void explain_loaded_value(Failure& out, const OneType& data, uptr value) {
  const std::string_view name = data.type.name();
  out.message << (name == "'bool'" || name == "'_Bool'" || name.ends_with("(aka 'bool')") ? "bool" : "enum")
              << ": load of " << CheckedValue{data.type, value} << ", which is no value of type " << data.type;
}

inline void explain_conversion(Failure& out, const ImplicitConversion& data, uptr from, uptr to) {
  constexpr const char* kChecks[] = {"implicit-integer-truncation", "implicit-unsigned-integer-truncation",
                                     "implicit-signed-integer-truncation", "implicit-integer-sign-change",
                                     "implicit-signed-integer-truncation"};
  const bool is_known = data.kind < std::size(kChecks) && data.bit_field_width == 0;
  out.message << (is_known ? kChecks[data.kind] : "implicit-bitfield-conversion") << ": conversion from " << data.first
              << " to " << data.second << " changed " << CheckedValue{data.first, from} << " to "
              << CheckedValue{data.second, to};
}

inline void explain_builtin(Failure& out, const InvalidBuiltin& data) {
  constexpr const char* kMistakes[] = {"zero is passed to __builtin_ctz", "zero is passed to __builtin_clz",
                                       "an assumption is false"};
  out.message << "builtin: " << (data.kind < std::size(kMistakes) ? kMistakes[data.kind] : "an argument is invalid");
}

inline void explain_pointer_use(Failure& out, const TypeMismatch& data, uptr pointer) {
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

inline void explain_assumption(Failure& out, const AlignmentAssumption& data, uptr pointer, uptr alignment,
                               uptr offset) {
  out.address = pointer;
  out.message << "alignment: a pointer of type " << data.type << " was assumed to have an alignment of " << alignment;
  if (offset != 0) out.message << " at offset " << offset;
}

inline void explain_pointer_overflow(Failure& out, const PlaceOnly& /*data*/, uptr base, uptr result) {
  out.message << "pointer-overflow: ";
  if (base == 0) {
    out.message << "the offset " << static_cast<i64>(result) << " is added to a null pointer";
  } else {
    out.message << "arithmetic on " << Hex{base} << " overflowed to " << Hex{result};
  }
}

inline void explain_function_type(Failure& out, const OneType& data, uptr function) {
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

inline void explain_dynamic_type(Failure& out, const DynamicTypeMismatch& data, uptr object, const TypeInfo* actual) {
  out.address = object;
  out.message << "vptr: " << name_of_use(data.use) << " an object that is not of type " << data.type;
  if (actual != nullptr) {
    out.dynamic_type = actual->mangled_name;
    out.message << " (its mangled type is " << actual->mangled_name << ')';
  } else {
    out.message << " (it has no valid virtual table)";
  }
}

inline void explain_unreachable(Failure& out) {
  out.message << "unreachable: a point that is declared unreachable was reached";
}

inline void explain_missing_return(Failure& out) {
  out.message << "return: the function ends without returning its value";
}

}  // namespace omnisan
