#include "foreign/means.h"

#include "abi/callees.h"
#include "base/containers/hash_map.h"
#include "base/system_call.h"
#include "foreign/loaded_module.h"
#include "platform/x86_64/decoder.h"
#include "symbolize/modules.h"
#include "thread/thread.h"

extern "C" {
constinit omnisan::uptr __omnisan_quiet_targets[omnisan::kQuietTargetCount] = {};
}

namespace omnisan {
namespace {

// What these do to order the program's threads passes through functions that the runtime interposes or has contracts
// for. libxml2 has no atomics, and reaches those of ICU only to convert text.
constexpr std::string_view kQuietLibraries[] = {"libomnisan.",   "libc.so",      "libm.so",      "libmvec.so",
                                                "libpthread.so", "libdl.so",     "librt.so",     "ld-linux-",
                                                "linux-vdso.",   "libgcc_s.so",  "libunwind.so", "libstdc++.so",
                                                "libc++.so",     "libc++abi.so", "libomp.so",    "libxml2.so"};

bool is_quiet_library(const LoadedModule& module) {
  return std::ranges::any_of(kQuietLibraries,
                             [name = module.file_name()](std::string_view start) { return name.starts_with(start); });
}

bool is_instrumented_function(uptr function) {
  // -fsanitize=function puts a word of its own between the mark and the function.
  u64 before[2];
  if (function % kPageSize >= sizeof before) {
    __builtin_memcpy(before, pointer_to(function - sizeof before), sizeof before);
  } else if (!try_read_memory(before, function - sizeof before, sizeof before)) {
    return false;
  }
  return before[0] == kInstrumentedMark || before[1] == kInstrumentedMark;
}

// A call's target behind any stubs.
struct Destination {
  uptr function = 0;
  bool may_change = false;  // it was read from a variable

  static Destination through(uptr slot) {
    const std::optional<LoadedModule> module = LoadedModule::at(slot);
    return module ? Destination{module->target_of(slot), !module->is_fixed(slot)} : Destination{0, true};
  }

  static Destination of(uptr address) {
    constexpr int kMostStubs = 4;
    for (int stubs = 0; stubs < kMostStubs && LoadedModule::at(address); ++stubs) {
      const uptr slot = slot_of_stub(address);
      const Destination next = slot != 0 ? through(slot) : Destination{0, true};
      if (next.may_change) break;
      address = next.function;
    }
    return {address};
  }
};

class Judge {
 public:
  const ForeignCode* function(uptr address) {
    if (const ForeignCode* const* known = verdicts_.find(address)) return *known;
    if (unloaders_ != 0) return code_at(address, true);
    const uptr start = Destination::of(address).function;
    const ForeignCode* verdict = is_quiet(start) ? nullptr : code_at(start, reaches_atomics(start));
    return verdicts_[address] = verdict;
  }

  const ForeignCode* module(uptr address) {
    if (const ForeignCode* const* known = verdicts_.find(~address)) return *known;
    const std::optional<LoadedModule> module = LoadedModule::at(address);
    if (module && is_quiet_library(*module)) return nullptr;
    if (unloaders_ != 0 || !module) return code_at(address, true);
    const Range caller = module->function_from(address);
    const bool is_instrumented = caller.contains(address) && is_instrumented_function(caller.begin);
    const ForeignCode* verdict = is_instrumented ? nullptr : code_at(address, has_atomics(*module));
    return verdicts_[~address] = verdict;
  }

  void start_unloading() { ++unloaders_; }

  void finish_unloading(bool has_unloaded) {
    --unloaders_;
    if (!has_unloaded) return;
    verdicts_ = {};
    functions_ = {};
    modules_ = {};
  }

 private:
  // The functions that one search has met, in that order.
  struct Search {
    void add(uptr function) {
      if (function != 0 && !std::exchange(is_met[function], true)) met.push_back(function);
    }

    Vector<uptr> met;
    HashMap<bool> is_met;
  };

  static bool is_quiet(uptr function) {
    const std::optional<LoadedModule> module = LoadedModule::at(function);
    return function == 0 || (module && (is_quiet_library(*module) || is_instrumented_function(function)));
  }

  // Breadth first, since a function that has atomics mostly has some close by.
  bool reaches_atomics(uptr start) {
    Search search;
    search.add(start);
    for (usize done = 0; done < search.met.size(); ++done) {
      const uptr function = search.met[done];
      const bool* known = functions_.find(function);
      if (known != nullptr ? *known : read_function(function, search)) {
        functions_[function] = true;
        return functions_[start] = true;
      }
    }
    for (const uptr function : search.met) functions_[function] = false;
    return false;
  }

  // Whether it has atomics itself, or may call any function of a module that has. Adds the functions that it calls.
  bool read_function(uptr start, Search& search) {
    using enum Instruction::Kind;
    const std::optional<LoadedModule> module = LoadedModule::at(start);
    if (!module) return true;  // generated code, which may be anything tomorrow
    if (is_quiet(start)) return false;
    // Without an unwind table its end is not known, and it is read from one branch to the next.
    const Range whole = module->function_from(start);
    const bool is_whole = whole.contains(start);
    Instruction last{.end = is_whole ? whole.begin : start};
    while (is_whole ? last.end < whole.end : last.goes_on) {
      const Instruction next = decode_instruction(last.end);
      if (next.kind == kAtomic || next.kind == kFence || next.kind == kUnknown) return true;
      Destination destination{0, next.kind == kComputed && !(is_whole && is_jump_by_table(last, next))};
      if (next.kind == kThroughSlot) destination = Destination::through(next.target);
      if (next.kind == kBranch && !(is_whole && whole.contains(next.target))) destination.function = next.target;
      if (destination.may_change && (!is_whole || has_atomics(*module))) return true;
      search.add(Destination::of(destination.function).function);
      last = next;
    }
    return false;
  }

  bool has_atomics(const LoadedModule& module) {
    if (const bool* known = modules_.find(module.identity())) return *known;
    modules_[module.identity()] = false;  // for modules that call each other
    Search imports;
    const bool found =
        read_module(module, imports) || std::ranges::any_of(imports.met, [&](uptr at) { return reaches_atomics(at); });
    return modules_[module.identity()] = found;
  }

  // Whether a foreign function of it has atomics. Adds the functions of other modules that they call. A fence hands
  // nothing over by itself, so one somewhere in a module does not count against all of it.
  static bool read_module(const LoadedModule& module, Search& imports) {
    using enum Instruction::Kind;
    Search callees;
    for (Range code = module.function_from(0); code.begin != 0; code = module.function_from(code.end)) {
      if (is_instrumented_function(code.begin) || starts_stub_table(code.begin)) continue;
      for (Instruction next{.end = code.begin}; next.end < code.end;) {
        next = decode_instruction(next.end);
        if (next.kind == kAtomic || next.kind == kUnknown) return true;
        if (next.kind == kBranch && !code.contains(next.target)) callees.add(next.target);
        if (next.kind == kThroughSlot) callees.add(Destination::through(next.target).function);
      }
    }
    for (const uptr callee : callees.met) {
      const uptr function = Destination::of(callee).function;
      const std::optional<LoadedModule> other = LoadedModule::at(function);
      if (other && other->identity() != module.identity()) imports.add(function);
    }
    return false;
  }

  // There is one object for each name and means, so loading a library again takes no more room.
  const ForeignCode* code_at(uptr address, bool has_atomics) {
    std::string_view name = "??";
    if (const std::optional<LoadedModule> module = LoadedModule::at(address)) name = module->file_name();
    if (name.empty()) name = program_name(address);
    for (const ForeignCode* code : codes_) {
      if (code->has_atomics == has_atomics && code->library == name) return code;
    }
    codes_.push_back(create<ForeignCode>(ForeignCode{keep_string(name), has_atomics}));
    return codes_.back();
  }

  std::string_view program_name(uptr address_in_program) {
    if (const Module* program = program_name_.empty() ? find_module(address_in_program) : nullptr) {
      program_name_ = program->path;
      program_name_.remove_prefix(program_name_.rfind('/') + 1);
    }
    return program_name_;
  }

  HashMap<const ForeignCode*> verdicts_;  // by a function's address, or the complement of any address for its module
  HashMap<bool> functions_;               // whether it reaches atomics
  HashMap<bool> modules_;
  Vector<const ForeignCode*> codes_;
  std::string_view program_name_;
  u32 unloaders_ = 0;
};

constinit SpinLock<LockRank::kJudge> judge_lock;
OMNISAN_GLOBAL Judge judge OMNISAN_GUARDED_BY(judge_lock);

// The targets of a thread's calls through pointers that are not quiet, or whose place in the table of those is taken.
struct RecentTargets {
  struct Target {
    uptr address;
    const ForeignCode* code;
  };

  Target targets[256] = {};
  u32 unloadings = 0;
};

constinit PerThread<RecentTargets> recent_targets;
constinit std::atomic<u32> unloadings{0};

}  // namespace

const ForeignCode* judge_function(uptr address) {
  if (address == 0) return nullptr;
  const Locked locked(judge_lock);
  return judge.function(address);
}

const ForeignCode* judge_module(uptr address) {
  const Locked locked(judge_lock);
  return judge.module(address);
}

const ForeignCode* judge_target(Thread& thread, uptr address) {
  RecentTargets& recent = recent_targets[thread];
  if (const u32 now = unloadings.load(std::memory_order_relaxed); recent.unloadings != now)
    recent = {.unloadings = now};
  RecentTargets::Target& target = recent.targets[hash_mix(address) % std::size(recent.targets)];
  if (target.address == address) return target.code;
  target = {address, judge_function(address)};
  uptr& place = __omnisan_quiet_targets[(address >> kQuietTargetShift) % kQuietTargetCount];
  if (target.code == nullptr && __atomic_load_n(&place, __ATOMIC_RELAXED) == 0)
    __atomic_store_n(&place, address, __ATOMIC_RELAXED);
  return target.code;
}

void start_unloading() {
  const Locked locked(judge_lock);
  judge.start_unloading();
}

void finish_unloading(bool has_unloaded) {
  const Locked locked(judge_lock);
  judge.finish_unloading(has_unloaded);
  unloadings.fetch_add(1, std::memory_order_relaxed);
  if (!has_unloaded) return;
  for (uptr& target : __omnisan_quiet_targets) {
    if (__atomic_load_n(&target, __ATOMIC_RELAXED) != 0) __atomic_store_n(&target, 0, __ATOMIC_RELAXED);
  }
}

}  // namespace omnisan
