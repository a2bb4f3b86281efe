// GCC's OpenMP library, which has no interface for tools. Only prebuilt code calls it, so this matters for the
// instrumented functions that such code calls back.
#include <cstring>

#include "entry/models/library_locks.h"
#include "sync/sync.h"

namespace omnisan {
namespace {

constinit ModelledLibrary libgomp{"^libgomp", &OMNISAN_WITHOUT_MODEL(libgomp)};

using GompBody = void(void*);

struct GompTeam {
  uptr reductions;  // the library looks for them in the first word of the data
  GompBody* body;
  void* data;
  SharedClock start;
  // A thread may reach the next barrier before another has left the last, so they take turns.
  SharedClock barriers[2];
  SharedClock ordered;
  SharedClock finished_tasks;
  SharedClock end;
};

// A thread's place in its innermost region.
struct GompSeat {
  GompTeam* team = nullptr;
  u32 barriers = 0;
};

constinit thread_local GompSeat gomp_seat;

// Outside a region one thread does all.
void release_in_team(SharedClock GompTeam::* clock) {
  if (gomp_seat.team != nullptr) in_runtime([&](Thread& thread) { (gomp_seat.team->*clock).release(thread); });
}

void acquire_in_team(SharedClock GompTeam::* clock) {
  if (gomp_seat.team != nullptr) in_runtime([&](Thread& thread) { (gomp_seat.team->*clock).acquire(thread); });
}

void run_gomp_member(GompTeam* team) {
  gomp_seat = {team};
  acquire_in_team(&GompTeam::start);
  team->body(team->data);
  release_in_team(&GompTeam::end);
  gomp_seat = {};
}

uptr run_gomp_region(ModelledCall& call, uptr reductions = 0) {
  const GompSeat outer = gomp_seat;
  GompTeam* team = nullptr;
  {
    const InRuntime inside;
    team = create<GompTeam>();
    team->reductions = reductions;
    team->body = reinterpret_cast<GompBody*>(std::exchange(call.arguments[0], address_of(&run_gomp_member)));
    team->data = pointer_to(std::exchange(call.arguments[1], address_of(team)));
    team->start.release(inside.thread);
  }
  const uptr result = call.forward();
  gomp_seat = outer;
  const InRuntime inside;
  team->end.acquire(inside.thread);
  team->finished_tasks.acquire(inside.thread);
  destroy(team);
  return result;
}

void arrive_at_gomp_barrier() {
  if (gomp_seat.team == nullptr) return;
  in_runtime([](Thread& thread) { gomp_seat.team->barriers[gomp_seat.barriers % 2].release(thread); });
}

void leave_gomp_barrier() {
  if (gomp_seat.team == nullptr) return;
  in_runtime([](Thread& thread) { gomp_seat.team->barriers[gomp_seat.barriers++ % 2].acquire(thread); });
  acquire_in_team(&GompTeam::finished_tasks);
}

uptr pass_gomp_barrier(const ModelledCall& call) {
  arrive_at_gomp_barrier();
  const uptr result = call.forward();
  leave_gomp_barrier();
  return result;
}

// The thread that is to run the block gets null at once, and reaches the barrier when it hands out its results.
uptr start_single_with_copy(const ModelledCall& call) {
  const uptr results = call.forward();
  if (results != 0) leave_gomp_barrier();
  return results;
}

uptr enter_by(const ModelledCall& call, SharedClock GompTeam::* clock) {
  const uptr result = call.forward();
  acquire_in_team(clock);
  return result;
}

uptr leave_by(const ModelledCall& call, SharedClock GompTeam::* clock) {
  release_in_team(clock);
  return call.forward();
}

// The library copies a task's data to a place of its own. This goes before them.
struct GompTask {
  uptr event;  // where the library stores the handle of a detached task
  GompTeam* team;
  GompBody* body;
  usize data_offset;
  bool has_dependences;
  bool is_detached;
};

struct GompTaskMaker {
  GompTask task;
  void* data;
  usize size;
  void (*copy)(void* to, void* from);
};

void copy_gomp_task(GompTask* task, const GompTaskMaker* maker) {
  *task = maker->task;
  u8* data = reinterpret_cast<u8*>(task) + task->data_offset;
  if (task->is_detached) *static_cast<uptr*>(maker->data) = task->event;
  if (maker->copy != nullptr) {
    maker->copy(data, maker->data);
  } else if (maker->size != 0) {
    std::memcpy(data, maker->data, maker->size);
  }
  in_runtime([&](Thread& thread) { release_at(thread, address_of(task)); });
}

// A task with dependences comes after all that have finished, which includes those that it names.
void run_gomp_task(GompTask* task) {
  const GompSeat outer = std::exchange(gomp_seat, {task->team});
  in_runtime([&](Thread& thread) { acquire_at(thread, address_of(task)); });
  if (task->has_dependences) acquire_in_team(&GompTeam::finished_tasks);
  task->body(reinterpret_cast<u8*>(task) + task->data_offset);
  release_in_team(&GompTeam::finished_tasks);
  gomp_seat = outer;
}

// GOMP_task(body, data, copy, size, alignment, is_deferred, flags, ...)
uptr start_gomp_task(ModelledCall& call) {
  constexpr uptr kDepends = 1 << 3;
  constexpr uptr kDetaches = 1 << 13;
  uptr* word = call.arguments;
  const usize offset = round_up(sizeof(GompTask), word[4]);
  GompTaskMaker maker{{0, gomp_seat.team, reinterpret_cast<GompBody*>(word[0]), offset, (word[6] & kDepends) != 0,
                       (word[6] & kDetaches) != 0 && word[1] != 0},
                      pointer_to(word[1]),
                      word[3],
                      reinterpret_cast<decltype(maker.copy)>(word[2])};
  word[0] = address_of(&run_gomp_task);
  word[1] = address_of(&maker);
  word[2] = address_of(&copy_gomp_task);
  word[3] += offset;
  word[4] = std::max(word[4], alignof(GompTask));
  return call.forward();
}

uptr take_gomp_lock(const ModelledCall& call, uptr lock) {
  call.forward();
  note_taken(call.caller, lock, 0);
  return 0;
}

uptr try_gomp_lock(const ModelledCall& call, uptr lock) {
  const uptr depth = call.forward();
  if (as_int(depth) != 0) note_taken(call.caller, lock, kMayGiveUp);
  return depth;
}

// The places of the two locks that have none in the program.
constinit uptr gomp_critical_lock = 0;
constinit uptr gomp_atomic_lock = 0;

}  // namespace

#define OMNISAN_GOMP(name, ...) OMNISAN_C_MODEL(libgomp, name, __VA_ARGS__)

// clang-format off
OMNISAN_GOMP(GOMP_parallel, run_gomp_region(call))
OMNISAN_GOMP(GOMP_parallel_reductions, run_gomp_region(call, *pointer_to<uptr>(b)))
OMNISAN_GOMP(GOMP_parallel_sections, run_gomp_region(call))
OMNISAN_GOMP(GOMP_parallel_loop_static, run_gomp_region(call))
OMNISAN_GOMP(GOMP_parallel_loop_dynamic, run_gomp_region(call))
OMNISAN_GOMP(GOMP_parallel_loop_guided, run_gomp_region(call))
OMNISAN_GOMP(GOMP_parallel_loop_runtime, run_gomp_region(call))
OMNISAN_GOMP(GOMP_parallel_loop_nonmonotonic_dynamic, run_gomp_region(call))
OMNISAN_GOMP(GOMP_parallel_loop_nonmonotonic_guided, run_gomp_region(call))
OMNISAN_GOMP(GOMP_parallel_loop_nonmonotonic_runtime, run_gomp_region(call))
OMNISAN_GOMP(GOMP_parallel_loop_maybe_nonmonotonic_runtime, run_gomp_region(call))

OMNISAN_GOMP(GOMP_barrier, pass_gomp_barrier(call))
OMNISAN_GOMP(GOMP_barrier_cancel, pass_gomp_barrier(call))
OMNISAN_GOMP(GOMP_loop_end, pass_gomp_barrier(call))
OMNISAN_GOMP(GOMP_loop_end_cancel, pass_gomp_barrier(call))
OMNISAN_GOMP(GOMP_sections_end, pass_gomp_barrier(call))
OMNISAN_GOMP(GOMP_sections_end_cancel, pass_gomp_barrier(call))
OMNISAN_GOMP(GOMP_single_copy_start, start_single_with_copy(call))
OMNISAN_GOMP(GOMP_single_copy_end, pass_gomp_barrier(call))
OMNISAN_GOMP(GOMP_ordered_start, enter_by(call, &GompTeam::ordered))
OMNISAN_GOMP(GOMP_ordered_end, leave_by(call, &GompTeam::ordered))

OMNISAN_GOMP(GOMP_task, start_gomp_task(call))
OMNISAN_GOMP(GOMP_taskwait, enter_by(call, &GompTeam::finished_tasks))
OMNISAN_GOMP(GOMP_taskwait_depend, enter_by(call, &GompTeam::finished_tasks))
OMNISAN_GOMP(GOMP_taskgroup_end, enter_by(call, &GompTeam::finished_tasks))

OMNISAN_GOMP(GOMP_critical_start, take_gomp_lock(call, address_of(&gomp_critical_lock)))
OMNISAN_GOMP(GOMP_critical_end, unlock(call, address_of(&gomp_critical_lock)))
OMNISAN_GOMP(GOMP_critical_name_start, take_gomp_lock(call, a))
OMNISAN_GOMP(GOMP_critical_name_end, unlock(call, a))
OMNISAN_GOMP(GOMP_atomic_start, take_gomp_lock(call, address_of(&gomp_atomic_lock)))
OMNISAN_GOMP(GOMP_atomic_end, unlock(call, address_of(&gomp_atomic_lock)))
OMNISAN_GOMP(omp_set_lock, take_gomp_lock(call, a))
OMNISAN_GOMP(omp_test_lock, try_gomp_lock(call, a))
OMNISAN_GOMP(omp_unset_lock, unlock(call, a))
OMNISAN_GOMP(omp_set_nest_lock, take_gomp_lock(call, a))
OMNISAN_GOMP(omp_test_nest_lock, try_gomp_lock(call, a))
OMNISAN_GOMP(omp_unset_nest_lock, unlock(call, a))
// clang-format on

}  // namespace omnisan
