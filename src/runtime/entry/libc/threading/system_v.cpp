// System V semaphores and message queues.
#include <sys/sem.h>

#include <span>

#include "base/function_ref.h"
#include "entry/interpose.h"
#include "sync/sync.h"

namespace omnisan {
namespace {

enum class SystemVEvent : u8 { kRaised, kLowered, kAllSet, kSent };

// The kernel's objects have no address, so each gets a name outside the program's memory.
uptr system_v_name(SystemVEvent event, int id, u16 member = 0) {
  return uptr{1} << 63 | uptr{static_cast<u8>(event)} << 48 | uptr{member} << 32 | static_cast<u32>(id);
}

void release_system_v(uptr name) {
  in_runtime([&](Thread& thread) { release_at(thread, name); });
}

void acquire_system_v(uptr name) {
  in_runtime([&](Thread& thread) { acquire_at(thread, name); });
}

// A thread that sees a value comes after all that changed it. One that only lowers it comes after those that raised it.
void acquire_semaphore(int id, u16 member, bool sees_value) {
  acquire_system_v(system_v_name(SystemVEvent::kAllSet, id));
  acquire_system_v(system_v_name(SystemVEvent::kRaised, id, member));
  if (sees_value) acquire_system_v(system_v_name(SystemVEvent::kLowered, id, member));
}

int operate_on_semaphores(int id, const sembuf* list, usize count, FunctionRef<int()> call) {
  constexpr usize kMostOperations = 1 << 16;  // beyond any kernel's limit, so the list may be anything
  if (!tracking_races() || list == nullptr || count > kMostOperations) return call();
  const std::span operations(list, count);
  for (const sembuf& operation : operations) {
    if (operation.sem_op == 0) continue;
    const SystemVEvent event = operation.sem_op > 0 ? SystemVEvent::kRaised : SystemVEvent::kLowered;
    release_system_v(system_v_name(event, id, operation.sem_num));
  }
  const int result = call();
  for (const sembuf& operation : operations) {
    if (result == 0 && operation.sem_op <= 0) acquire_semaphore(id, operation.sem_num, operation.sem_op == 0);
  }
  return result;
}

}  // namespace

OMNISAN_INTERPOSE(int, semop, int id, sembuf* operations, usize count) {
  return operate_on_semaphores(id, operations, count, [&] { return OMNISAN_REAL(semop)(id, operations, count); });
}

OMNISAN_INTERPOSE(int, semtimedop, int id, sembuf* operations, usize count, const timespec* limit) {
  return operate_on_semaphores(id, operations, count,
                               [&] { return OMNISAN_REAL(semtimedop)(id, operations, count, limit); });
}

// The last parameter is variadic in the C library, which on x86-64 makes no difference.
OMNISAN_INTERPOSE(int, semctl, int id, int member, int command, uptr argument) {
  if (command == SETVAL) release_system_v(system_v_name(SystemVEvent::kRaised, id, member));
  if (command == SETALL) release_system_v(system_v_name(SystemVEvent::kAllSet, id));
  const int result = OMNISAN_REAL(semctl)(id, member, command, argument);
  if (command == GETVAL && result >= 0) acquire_semaphore(id, member, true);
  return result;
}

OMNISAN_INTERPOSE(int, msgsnd, int id, const void* message, usize size, int flags) {
  release_system_v(system_v_name(SystemVEvent::kSent, id));
  return OMNISAN_REAL(msgsnd)(id, message, size, flags);
}

OMNISAN_INTERPOSE(long, msgrcv, int id, void* message, usize size, long type, int flags) {
  const long result = OMNISAN_REAL(msgrcv)(id, message, size, type, flags);
  if (result >= 0) acquire_system_v(system_v_name(SystemVEvent::kSent, id));
  return result;
}

}  // namespace omnisan
