#include "report/fingerprint.h"

#include "abi/fnv.h"
#include "base/containers/hash_map.h"
#include "base/spin_lock.h"
#include "report/json_record.h"
#include "report/location.h"
#include "report/names.h"
#include "symbolize/modules.h"

namespace omnisan {
namespace {

u64 hash_of_place(std::string_view prefix, const Evidence& piece) {
  Text text;
  visit_key_frame(piece.stack, [&](const SourceFrame& frame) {
    text << prefix << bare_name(frame.function) << '@' << base_name(frame.line != 0 ? frame.file : frame.module);
  });
  return text.view().empty() ? 0 : fnv1a(text.view());
}

u64 hash_of_variable(const Evidence& piece) {
  Text text;
  text << "variable " << bare_name(piece.name != nullptr ? piece.name : "");
  return fnv1a(text.view());
}

u64 part_of(const Finding& finding, const Evidence& piece) {
  // The same two lines may race on many objects.
  const bool source_matters = finding.kind != Kind::kDataRace;
  switch (piece.role) {
    case Role::kAccess:
    case Role::kEarlierAccess:
    case Role::kLockOrdered:
    case Role::kLockAwaited: return hash_of_place("at ", piece);
    case Role::kHeapBlock:
    case Role::kHeapOrigin: return source_matters ? hash_of_place("from ", piece) : 0;
    case Role::kLocalVariable:
    case Role::kGlobalVariable:
    case Role::kVariableOrigin: return source_matters ? hash_of_variable(piece) : 0;
    // A cycle may be found from any of its locks.
    case Role::kLockTaken: return 0;
    default: return &piece == finding.evidence.begin() ? hash_of_place("at ", piece) : 0;
  }
}

// Users keep these, so the recipe never changes.
u64 version_1_of(const Finding& finding) {
  // A sum, because the sides of a race or a cycle come in any order.
  u64 sum = fnv1a(name_of(finding.kind));
  for (const Evidence& piece : finding.evidence) sum += part_of(finding, piece);
  return sum;
}

// One bug may be reached by thousands of stacks, which are made of few return addresses.
class KnownFrames {
 public:
  Vector<FrameKey> keys_of(const Stack& stack) {
    Vector<FrameKey> keys;
    const Module* module = nullptr;
    for (const uptr address : stack) {
      if (is_runtime_code(address - 1)) continue;
      // Another library may come to lie at the same address.
      if (module == nullptr || !module->range.contains(address - 1)) module = find_module(address - 1);
      const u64 name = hash_mix(address, address_of(module)) | 1;
      if (recall(name, keys)) continue;
      Vector<FrameKey> fresh;
      symbolize_code(address - 1, [&](const SourceFrame& frame) { fresh.push_back(FrameKey::of(frame)); });
      keys.append(fresh);
      const Locked locked(lock_);
      keys_[name] = std::move(fresh);
    }
    return keys;
  }

 private:
  bool recall(u64 name, Vector<FrameKey>& keys) {
    const Locked locked(lock_);
    const Vector<FrameKey>* known = keys_.find(name);
    if (known != nullptr) keys.append(*known);
    return known != nullptr;
  }

  SpinLock<LockRank::kReportedKeys> lock_;
  HashMap<Vector<FrameKey>> keys_ OMNISAN_GUARDED_BY(lock_);
};

OMNISAN_GLOBAL KnownFrames known_frames;

}  // namespace

Identity identity_of(const Finding& finding) {
  Vector<Clue> clues;
  for (const Evidence& piece : finding.evidence) {
    clues.push_back({.role = name_of(piece.role),
                     .frames = known_frames.keys_of(piece.stack),
                     .name = piece.name != nullptr ? piece.name : "",
                     .function = piece.function != nullptr ? piece.function : "",
                     .line = piece.line});
  }
  return identify(name_of(finding.kind), clues);
}

Fingerprints fingerprints_of(const Finding& finding) {
  return {{version_1_of(finding)}, {identity_of(finding).fingerprint}};
}

}  // namespace omnisan
