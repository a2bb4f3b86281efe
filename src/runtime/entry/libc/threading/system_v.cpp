// System V semaphores and message queues.
#include <sys/sem.h>

#include <span>

#include "base/function_ref.h"
#include "entry/interpose.h"
#include "sync/sync.h"

namespace omnisan {
namespace {

// A semaphore, a whole set of them, or a queue.
struct SystemVClocks {
  SharedClock raised;
  SharedClock lowered;
  SharedClock all_set;
  SharedClock sent;
};

// The kernel's objects have no address. Two that share these clocks can only hide a race.
OMNISAN_GLOBAL SystemVClocks system_v_clocks[256];

SystemVClocks& clocks_of_object(int id, u16 member = 0) {
  return system_v_clocks[(static_cast<u32>(id) * 17 + member) % std::size(system_v_clocks)];
}

void release_system_v(SharedClock& clock) {
  in_runtime([&](Thread& thread) { clock.release(thread); });
}

void acquire_system_v(SharedClock& clock) {
  in_runtime([&](Thread& thread) { clock.acquire(thread); });
}

// A thread that sees a value comes after all that changed it. One that only lowers it comes after those that raised it.
void acquire_semaphore(int id, u16 member, bool sees_value) {
  acquire_system_v(clocks_of_object(id).all_set);
  acquire_system_v(clocks_of_object(id, member).raised);
  if (sees_value) acquire_system_v(clocks_of_object(id, member).lowered);
}

int operate_on_semaphores(int id, const sembuf* list, usize count, FunctionRef<int()> call) {
  constexpr usize kMostOperations = 1 << 16;  // beyond any kernel's limit, so the list may be anything
  if (!tracking_races() || list == nullptr || count > kMostOperations) return call();
  const std::span operations(list, count);
  for (const sembuf& operation : operations) {
    if (operation.sem_op == 0) continue;
    SystemVClocks& clocks = clocks_of_object(id, operation.sem_num);
    release_system_v(operation.sem_op > 0 ? clocks.raised : clocks.lowered);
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
  if (command == SETVAL) release_system_v(clocks_of_object(id, member).raised);
  if (command == SETALL) release_system_v(clocks_of_object(id).all_set);
  const int result = OMNISAN_REAL(semctl)(id, member, command, argument);
  if (command == GETVAL && result >= 0) acquire_semaphore(id, member, true);
  return result;
}

OMNISAN_INTERPOSE(int, msgsnd, int id, const void* message, usize size, int flags) {
  release_system_v(clocks_of_object(id).sent);
  return OMNISAN_REAL(msgsnd)(id, message, size, flags);
}

OMNISAN_INTERPOSE(long, msgrcv, int id, void* message, usize size, long type, int flags) {
  const long result = OMNISAN_REAL(msgrcv)(id, message, size, type, flags);
  if (result >= 0) acquire_system_v(clocks_of_object(id).sent);
  return result;
}

}  // namespace omnisan
