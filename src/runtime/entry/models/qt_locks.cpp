// The locks, conditions and semaphores of Qt 5 and 6. QMutex is inline, and tells of itself through annotations, as
// QReadWriteLock does in the newest versions.
#include <cerrno>

#include "entry/libc/threading/waiting.h"
#include "entry/models/library_locks.h"
#include "entry/models/qt.h"
#include "thread/possible_order.h"

namespace omnisan {
namespace {

// Inside, a QReadWriteLock may use a mutex, which would order its readers.
constexpr Ignores kQtInnerMutex{.synchronization = 1};

// With a time limit of zero, the function is its own try.
uptr take_within(const ModelledCall& call, bool is_endless, u32 flags) {
  return is_endless ? take_lock(call, call.arguments[0], flags, {call.real, call.real}, kQtInnerMutex)
                    : try_to_lock(call, call.arguments[0], flags, kQtInnerMutex);
}

uptr take_within_milliseconds(const ModelledCall& call, u32 flags) {
  return take_within(call, as_int(call.arguments[1]) < 0, flags);
}

// The first word of a QDeadlineTimer is its end.
uptr take_by_deadline(const ModelledCall& call, u32 flags) {
  return take_within(call, call.arguments[1] == INT64_MAX, flags);
}

// In slices, since prebuilt code gives a QMutex up unseen, and so what we know of its holder may be old.
uptr wait_for_qt_mutex(const ModelledCall& call) {
  constexpr uptr kSliceInMilliseconds = 250;
  const ModelledCall slice{call.caller, qt_functions.lock_mutex_within, {call.arguments[0], kSliceInMilliseconds}};
  if (!options.detect_deadlocks || slice.real == nullptr) return call.forward();
  return wait_watchfully(call.caller, {call.arguments[0]},
                         [&](const timespec* /*limit*/) { return as_bool(slice.forward()) ? 0 : ETIMEDOUT; });
}

// A prebuilt caller has taken its QMutex unseen, so there may be no hold.
uptr wait_on_qt_condition(const ModelledCall& call) {
  const uptr lock = call.arguments[1];
  if (lock == 0) return call.forward();
  const std::optional<u32> flags = note_giving_up(call.caller, lock, kAnnotatedLock);
  const uptr result = flags ? call.forward() : acquire_after(call, lock);
  if (flags) note_taken(call.caller, lock, *flags);
  // Prebuilt code may have held it last.
  in_runtime([&](Thread& thread) { note_atomic_acquire(thread, lock); });
  return result;
}

}  // namespace

// clang-format off
OMNISAN_QT("QMutex::lock", "_ZN11QBasicMutex12lockInternalEv", wait_for_qt_mutex(call))

OMNISAN_QT("QRecursiveMutex::tryLock(int)", "_ZN15QRecursiveMutex7tryLockEi", take_within_milliseconds(call, 0))
OMNISAN_QT("QRecursiveMutex::tryLock(QDeadlineTimer)", "_ZN15QRecursiveMutex7tryLockE14QDeadlineTimer", take_by_deadline(call, 0))
OMNISAN_QT("QRecursiveMutex::unlock", "_ZN15QRecursiveMutex6unlockEv", unlock(call, a))

OMNISAN_QT("QReadWriteLock::lockForRead", "_ZN14QReadWriteLock11lockForReadEv", take_lock(call, a, kSharedLock, qt_functions.read_write_tries, kQtInnerMutex))
OMNISAN_QT("QReadWriteLock::lockForWrite", "_ZN14QReadWriteLock12lockForWriteEv", take_lock(call, a, 0, qt_functions.read_write_tries, kQtInnerMutex))
OMNISAN_QT("QReadWriteLock::tryLockForRead()", "_ZN14QReadWriteLock14tryLockForReadEv", try_to_lock(call, a, kSharedLock, kQtInnerMutex))
OMNISAN_QT("QReadWriteLock::tryLockForRead(int)", "_ZN14QReadWriteLock14tryLockForReadEi", take_within_milliseconds(call, kSharedLock))
OMNISAN_QT("QReadWriteLock::tryLockForRead(QDeadlineTimer)", "_ZN14QReadWriteLock14tryLockForReadE14QDeadlineTimer", take_by_deadline(call, kSharedLock))
OMNISAN_QT("QReadWriteLock::tryLockForWrite()", "_ZN14QReadWriteLock15tryLockForWriteEv", try_to_lock(call, a, 0, kQtInnerMutex))
OMNISAN_QT("QReadWriteLock::tryLockForWrite(int)", "_ZN14QReadWriteLock15tryLockForWriteEi", take_within_milliseconds(call, 0))
OMNISAN_QT("QReadWriteLock::tryLockForWrite(QDeadlineTimer)", "_ZN14QReadWriteLock15tryLockForWriteE14QDeadlineTimer", take_by_deadline(call, 0))
OMNISAN_QT("QReadWriteLock::unlock", "_ZN14QReadWriteLock6unlockEv", unlock(call, a, kQtInnerMutex))

OMNISAN_QT("QWaitCondition::wait(QMutex*, unsigned long)", "_ZN14QWaitCondition4waitEP6QMutexm", wait_on_qt_condition(call))
OMNISAN_QT("QWaitCondition::wait(QMutex*, QDeadlineTimer)", "_ZN14QWaitCondition4waitEP6QMutex14QDeadlineTimer", wait_on_qt_condition(call))
OMNISAN_QT("QWaitCondition::wait(QReadWriteLock*, unsigned long)", "_ZN14QWaitCondition4waitEP14QReadWriteLockm", wait_on_qt_condition(call))
OMNISAN_QT("QWaitCondition::wait(QReadWriteLock*, QDeadlineTimer)", "_ZN14QWaitCondition4waitEP14QReadWriteLock14QDeadlineTimer", wait_on_qt_condition(call))

OMNISAN_QT("QSemaphore::release", "_ZN10QSemaphore7releaseEi", release_before(call, a))
OMNISAN_QT("QSemaphore::acquire", "_ZN10QSemaphore7acquireEi", acquire_after(call, a))
OMNISAN_QT("QSemaphore::available", "_ZNK10QSemaphore9availableEv", acquire_after(call, a))
OMNISAN_QT("QSemaphore::tryAcquire(int)", "_ZN10QSemaphore10tryAcquireEi", acquire_if_true(call, a))
OMNISAN_QT("QSemaphore::tryAcquire(int, int)", "_ZN10QSemaphore10tryAcquireEii", acquire_if_true(call, a))
OMNISAN_QT("QSemaphore::tryAcquire(int, QDeadlineTimer)", "_ZN10QSemaphore10tryAcquireEi14QDeadlineTimer", acquire_if_true(call, a))
// clang-format on

}  // namespace omnisan
