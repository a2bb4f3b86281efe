// What is known of each return address that has been met: its module, and whether memory is counted for it.
// Thread-safe; an address that has been met before takes no lock.
#pragma once

#include "track/catalog.h"
#include "track/loaded_module.h"

namespace omnisan::track {

enum class Role : u8 {
  kUnresolved,
  kOwner,     // what it allocates is its own
  kDelegate,  // the loader and the C and C++ libraries, which allocate for their callers
  kHidden,    // omnisan itself
};

struct Code {
  uptr pc;
  u32 next;  // in the same bucket
  u16 category;
  std::atomic<Role> role;
  u64 frame;
  const void* loader_record;
  std::atomic<Code*> first_caller;
  std::atomic<u64> unwind_step;  // the unwinder's own; zero again after the module is unloaded

  bool is(uptr address) const { return pc == address && role.load(std::memory_order_acquire) != Role::kUnresolved; }
};

class CodeMap {
 public:
  constexpr CodeMap(const SharedFile& file, Catalog& catalog) : file_(file), catalog_(catalog) {}

  bool start(RegionTable& regions);

  OMNISAN_INLINE Code& at(uptr pc) {
    for (u32 index = bucket_of(pc).load(std::memory_order_acquire); index != 0; index = codes_[index].next) {
      if (codes_[index].is(pc)) [[likely]]
        return codes_[index];
    }
    return resolve(pc);
  }

  // Most code has one caller. Trying that first lets the processor run ahead through a stack, where a search would
  // wait for each return address.
  OMNISAN_INLINE Code& at_caller_of(Code& callee, uptr pc) {
    Code* guess = callee.first_caller.load(std::memory_order_acquire);
    if (guess != nullptr && guess->is(pc)) return *guess;
    Code& code = at(pc);
    if (guess == nullptr) callee.first_caller.store(&code, std::memory_order_release);
    return code;
  }

  // The loader frees a module's record after it has unmapped the module, and before it can load another. If `block`
  // is such a record, the module's addresses lose their meaning. Null stands for every module.
  void forget_module(const void* block);

 private:
  static constexpr unsigned kBucketBits = 14;
  static constexpr u32 kMaxCodes = 1 << 19;
  static constexpr u32 kMaxLoaded = 4096;

  struct Loaded {
    const void* loader_record;
    u32 module;
    u16 category;
    Role role;
  };

  std::atomic<u32>& bucket_of(uptr pc) const { return buckets_[(pc * 0x9e3779b97f4a7c15) >> (64 - kBucketBits)]; }
  Code& resolve(uptr pc);
  Loaded describe(const LoadedModule& module) OMNISAN_REQUIRES(lock_);

  const SharedFile& file_;
  Catalog& catalog_;
  std::atomic<u32>* buckets_ = nullptr;
  NodeTable<Code> codes_;
  SpinLock<LockRank::kCodeMap> lock_;
  Loaded* loaded_ = nullptr;
  u32 loaded_count_ OMNISAN_GUARDED_BY(lock_) = 0;
};

}  // namespace omnisan::track
