// Abseil's synchronisation, from the release of 2020 on. Each release has a namespace of its own, and some have renamed
// functions.
#include "entry/models/library_locks.h"
#include "sync/sync.h"

namespace omnisan {
namespace {

constinit LockTries abseil_tries{};

void start_abseil(const LinkedModule& library) {
  const auto either = [&](const char* name, const char* newer_name) {
    ModelFunction* function = function_in(library, name);
    return function != nullptr ? function : function_in(library, newer_name);
  };
  abseil_tries = {either("*5Mutex7TryLockEv", "*5Mutex8try_lockEv"),
                  either("*5Mutex13ReaderTryLockEv", "*5Mutex15try_lock_sharedEv")};
}

constinit ModelledLibrary abseil{"^libabsl_synchronization", &OMNISAN_WITHOUT_MODEL(abseil), start_abseil};

// A mutex evaluates the conditions of its waiters, on whichever thread, at a moment when no thread holds it for all
// that we can see. So their accesses are not checked for races, as under Abseil's own annotations.
constexpr Ignores kConditions{.accesses = 1};

// With a time limit, too, the mutex is held afterwards.
uptr lock_when(const ModelledCall& call, u32 flags) {
  const uptr result = forward_ignoring(call, kConditions);
  note_taken(call.caller, call.arguments[0], flags);
  return result;
}

uptr wait_under(const ModelledCall& call, uptr mutex) {
  const std::optional<u32> flags = note_giving_up(call.caller, mutex);
  const uptr result = forward_ignoring(call, kConditions);
  if (flags) note_taken(call.caller, mutex, *flags);
  return result;
}

// The header reads this flag itself, with an acquiring load.
uptr flag_of_notification(uptr notification) { return notification + 8; }

// Of several threads that arrive, one that is told so may free the object.
uptr arrive(const ModelledCall& call, bool waits) {
  const uptr name = outlasting_name(call.arguments[0]);
  const uptr result = release_before(call, name);
  if (waits || as_bool(result)) in_runtime([&](Thread& thread) { acquire_at(thread, name); });
  return result;
}

}  // namespace

#define OMNISAN_ABSEIL(name, symbol, ...) OMNISAN_MODEL(abseil, "absl::" name, "^_ZN4absl*" symbol, __VA_ARGS__)
#define OMNISAN_CONST_ABSEIL(name, symbol, ...) OMNISAN_MODEL(abseil, "absl::" name, "^_ZNK4absl*" symbol, __VA_ARGS__)

// clang-format off
OMNISAN_ABSEIL("Mutex::Lock", "5Mutex4LockEv", take_lock(call, a, 0, abseil_tries, kConditions))
OMNISAN_ABSEIL("Mutex::lock", "5Mutex4lockEv", take_lock(call, a, 0, abseil_tries, kConditions))
OMNISAN_ABSEIL("Mutex::ReaderLock", "5Mutex10ReaderLockEv", take_lock(call, a, kSharedLock, abseil_tries, kConditions))
OMNISAN_ABSEIL("Mutex::lock_shared", "5Mutex11lock_sharedEv", take_lock(call, a, kSharedLock, abseil_tries, kConditions))
OMNISAN_ABSEIL("Mutex::TryLock", "5Mutex7TryLockEv", try_to_lock(call, a, 0))
OMNISAN_ABSEIL("Mutex::try_lock", "5Mutex8try_lockEv", try_to_lock(call, a, 0))
OMNISAN_ABSEIL("Mutex::ReaderTryLock", "5Mutex13ReaderTryLockEv", try_to_lock(call, a, kSharedLock))
OMNISAN_ABSEIL("Mutex::try_lock_shared", "5Mutex15try_lock_sharedEv", try_to_lock(call, a, kSharedLock))
OMNISAN_ABSEIL("Mutex::Unlock", "5Mutex6UnlockEv", unlock(call, a, kConditions))
OMNISAN_ABSEIL("Mutex::unlock", "5Mutex6unlockEv", unlock(call, a, kConditions))
OMNISAN_ABSEIL("Mutex::ReaderUnlock", "5Mutex12ReaderUnlockEv", unlock(call, a, kConditions))
OMNISAN_ABSEIL("Mutex::unlock_shared", "5Mutex13unlock_sharedEv", unlock(call, a, kConditions))
OMNISAN_ABSEIL("ReleasableMutexLock::Release", "19ReleasableMutexLock7ReleaseEv", unlock(call, *pointer_to<uptr>(a), kConditions))

OMNISAN_ABSEIL("Mutex::LockWhen", "5Mutex8LockWhenE", lock_when(call, 0))
OMNISAN_ABSEIL("Mutex::LockWhenWithTimeout", "5Mutex19LockWhenWithTimeoutE", lock_when(call, 0))
OMNISAN_ABSEIL("Mutex::LockWhenWithDeadline", "5Mutex20LockWhenWithDeadlineE", lock_when(call, 0))
OMNISAN_ABSEIL("Mutex::ReaderLockWhen", "5Mutex14ReaderLockWhenE", lock_when(call, kSharedLock))
OMNISAN_ABSEIL("Mutex::ReaderLockWhenWithTimeout", "5Mutex25ReaderLockWhenWithTimeoutE", lock_when(call, kSharedLock))
OMNISAN_ABSEIL("Mutex::ReaderLockWhenWithDeadline", "5Mutex26ReaderLockWhenWithDeadlineE", lock_when(call, kSharedLock))
OMNISAN_ABSEIL("Mutex::LockWhenCommon", "5Mutex14LockWhenCommonE", lock_when(call, as_bool(d) ? 0U : kSharedLock))
OMNISAN_ABSEIL("Mutex::Await", "5Mutex5AwaitE", wait_under(call, a))
OMNISAN_ABSEIL("Mutex::AwaitWithTimeout", "5Mutex16AwaitWithTimeoutE", wait_under(call, a))
OMNISAN_ABSEIL("Mutex::AwaitWithDeadline", "5Mutex17AwaitWithDeadlineE", wait_under(call, a))
OMNISAN_ABSEIL("Mutex::AwaitCommon", "5Mutex11AwaitCommonE", wait_under(call, a))
OMNISAN_ABSEIL("CondVar::Wait", "7CondVar4WaitE", wait_under(call, b))
OMNISAN_ABSEIL("CondVar::WaitWithTimeout", "7CondVar15WaitWithTimeoutE", wait_under(call, b))
OMNISAN_ABSEIL("CondVar::WaitWithDeadline", "7CondVar16WaitWithDeadlineE", wait_under(call, b))
OMNISAN_ABSEIL("CondVar::WaitCommon", "7CondVar10WaitCommonE", wait_under(call, b))

OMNISAN_ABSEIL("Notification::Notify", "12Notification6NotifyEv", release_before(call, flag_of_notification(a)))
OMNISAN_CONST_ABSEIL("Notification::WaitForNotification", "12Notification19WaitForNotificationEv", acquire_after(call, flag_of_notification(a)))
OMNISAN_CONST_ABSEIL("Notification::WaitForNotificationWithTimeout", "12Notification30WaitForNotificationWithTimeoutE", acquire_if_true(call, flag_of_notification(a)))
OMNISAN_CONST_ABSEIL("Notification::WaitForNotificationWithDeadline", "12Notification31WaitForNotificationWithDeadlineE", acquire_if_true(call, flag_of_notification(a)))
OMNISAN_CONST_ABSEIL("Notification::HasBeenNotified", "12Notification15HasBeenNotifiedEv", acquire_if_true(call, flag_of_notification(a)))
OMNISAN_ABSEIL("BlockingCounter::DecrementCount", "15BlockingCounter14DecrementCountEv", arrive(call, false))
OMNISAN_ABSEIL("BlockingCounter::Wait", "15BlockingCounter4WaitEv", acquire_after(call, outlasting_name(a)))
OMNISAN_ABSEIL("Barrier::Block", "7Barrier5BlockEv", arrive(call, true))

// These order nothing. As models they say so, where an unknown function would make races beside it unconfirmed.
OMNISAN_ABSEIL("Mutex::~Mutex", "5MutexD1Ev", call.forward())
OMNISAN_ABSEIL("CondVar::Signal", "7CondVar6SignalEv", call.forward())
OMNISAN_ABSEIL("CondVar::SignalAll", "7CondVar9SignalAllEv", call.forward())
OMNISAN_ABSEIL("CondVar::~CondVar", "7CondVarD1Ev", call.forward())
OMNISAN_ABSEIL("Notification::~Notification", "12NotificationD1Ev", call.forward())
OMNISAN_CONST_ABSEIL("Mutex::AssertHeld", "5Mutex10AssertHeldEv", call.forward())
OMNISAN_CONST_ABSEIL("Mutex::AssertReaderHeld", "5Mutex16AssertReaderHeldEv", call.forward())
OMNISAN_CONST_ABSEIL("Mutex::AssertNotHeld", "5Mutex13AssertNotHeldEv", call.forward())
// clang-format on

}  // namespace omnisan
