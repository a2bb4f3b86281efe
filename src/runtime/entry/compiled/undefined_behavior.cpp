// The handlers that the checks of -fsanitize=undefined call. Each one's data starts with its place in the source.
#include <array>

#include "address/describe.h"
#include "entry/compiled/entry_points.h"
#include "report/reporter.h"
#include "report/text/undefined_behavior.h"
#include "undefined/dynamic_type.h"

// Compiled code looks here first for the hash of a virtual table and a static type that are known to fit.
extern "C" {
__attribute__((visibility("default"))) constinit omnisan::uptr __ubsan_vptr_type_cache[128] = {};
}

namespace omnisan {
namespace {

void report_failure(Caller caller, const SourcePlace& place, bool is_fatal, FunctionRef<void(Failure&)> explain) {
  // After a fatal check there is no code to return to, so it cannot be turned off.
  if (!options.detect_undefined_behavior && !is_fatal) return;
  in_runtime([&](Thread& thread) {
    if (!is_first_occurrence(Kind::kUndefinedBehavior, hash_mix(address_of(&place), thread.stack_id(caller)))) return;
    Failure failure;
    explain(failure);
    Finding finding{.kind = Kind::kUndefinedBehavior, .address = failure.address};
    finding.add({.role = Role::kRemark,
                 .thread = thread.id,
                 .stack = thread.full_stack(caller),
                 .name = failure.message.c_str(),
                 .function = failure.dynamic_type,
                 .file = place.file,
                 .line = place.file != nullptr ? place.line : 0});
    if (finding.address != 0) describe_address(finding);
    submit(finding);
  });
  if (is_fatal) exit_after_finding();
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
  report_failure(caller, data.place, is_fatal,
                 [&](Failure& out) { explain_dynamic_type(out, data, object, type ? type->whole : nullptr); });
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
  report_failure(OMNISAN_COMPILED_CALLER(), data.place, true, &explain_unreachable);
}

OMNISAN_EXPORT void __ubsan_handle_missing_return(const PlaceOnly& data) {
  report_failure(OMNISAN_COMPILED_CALLER(), data.place, true, &explain_missing_return);
}

OMNISAN_EXPORT void __ubsan_handle_dynamic_type_cache_miss(const DynamicTypeMismatch& data, uptr object, uptr hash) {
  check_dynamic_type(OMNISAN_COMPILED_CALLER(), false, data, object, hash);
}

OMNISAN_EXPORT void __ubsan_handle_dynamic_type_cache_miss_abort(const DynamicTypeMismatch& data, uptr object,
                                                                 uptr hash) {
  check_dynamic_type(OMNISAN_COMPILED_CALLER(), true, data, object, hash);
}

}  // namespace omnisan
