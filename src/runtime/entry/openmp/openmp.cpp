// The order that OpenMP's regions, barriers and tasks give, learnt through the tool interface of LLVM's libomp.
// Locks and reductions have contracts instead.
#include <omp-tools.h>

#include "access/contracts.h"
#include "base/containers/hash_map.h"
#include "entry/in_runtime.h"
#include "sync/sync.h"

namespace omnisan {
namespace {

// libomp tells of the end of a worker's part in a region only when the next region starts, and a task may outlive its
// parent. So whatever points at one of these objects holds a count.
struct Counted {
  std::atomic<u32> holders{1};
};

template <typename T>
T* hold(T* object) {
  if (object != nullptr) ++object->holders;
  return object;
}

template <typename T>
void drop(T* object) {
  if (object != nullptr && --object->holders == 0) destroy(object);
}

struct Region : Counted {
  SharedClock start;
  // A thread may reach the next barrier before another has left the last, so they take turns.
  SharedClock barriers[2];
};

struct TaskGroup : Counted {
  explicit TaskGroup(TaskGroup* enclosing) : outer(enclosing) {}
  ~TaskGroup() { drop(outer); }

  TaskGroup* outer;
  SharedClock finished;
};

// A variable in the depend clauses of sibling tasks.
struct Dependence {
  SharedClock writers;
  SharedClock readers;
};

// What the children of one task share.
struct Siblings : Counted {
  ~Siblings() {
    dependences.for_each([](u64, Dependence* dependence) { destroy(dependence); });
  }

  SharedClock finished;
  SharedClock all_memory;            // the tasks that depend on omp_all_memory
  HashMap<Dependence*> dependences;  // only the parent touches the map
};

struct Task {
  struct Use {
    Dependence* dependence;
    bool writes;
  };

  ~Task() {
    drop(region);
    drop(group);
    drop(siblings);
    drop(children);
  }

  Region* region = nullptr;
  unsigned barrier = 0;  // the next one
  TaskGroup* group = nullptr;
  Siblings* siblings = nullptr;  // null for an implicit task
  Siblings* children = nullptr;  // null until there is one
  SharedClock ready;             // when it was created, or last put aside
  Vector<Use> uses;
  bool uses_all_memory = false;
  bool started = false;
};

constinit ompt_get_task_info_t get_task_info = nullptr;
constinit ompt_get_task_memory_t get_task_memory = nullptr;

template <typename T>
T* object_in(const ompt_data_t* data) {
  return data != nullptr ? static_cast<T*>(data->ptr) : nullptr;
}

void end_task(ompt_data_t* data) { destroy(static_cast<Task*>(std::exchange(data->ptr, nullptr))); }

void on_parallel_begin(ompt_data_t*, const ompt_frame_t*, ompt_data_t* data, unsigned, int, const void*) {
  const InRuntime inside;
  data->ptr = create<Region>();
  object_in<Region>(data)->start.release(inside.thread);
}

void on_parallel_end(ompt_data_t* data, ompt_data_t*, int, const void*) {
  auto* region = object_in<Region>(data);
  if (region == nullptr) return;
  const InRuntime inside;
  for (SharedClock& barrier : region->barriers) barrier.acquire(inside.thread);
  drop(region);
}

void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t* region_data, ompt_data_t* data, unsigned, unsigned,
                      int) {
  const InRuntime inside;
  if (endpoint == ompt_scope_end) {
    if (object_in<Task>(data) != nullptr) end_task(data);
    return;
  }
  // A thread's initial task has a region that nothing began.
  auto* region = object_in<Region>(region_data);
  auto* task = create<Task>();
  task->region = region != nullptr ? hold(region) : create<Region>();
  task->region->start.acquire(inside.thread);
  data->ptr = task;
}

void on_barrier(Thread& thread, Task& task, bool begins) {
  SharedClock& barrier = task.region->barriers[task.barrier];
  if (begins) return barrier.release(thread);
  barrier.acquire(thread);
  task.barrier ^= 1;
}

void on_sync_region(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t*, ompt_data_t* data,
                    const void*) {
  auto* task = object_in<Task>(data);
  if (task == nullptr || kind == ompt_sync_region_reduction) return;
  const InRuntime inside;
  const bool begins = endpoint == ompt_scope_begin;
  if (kind == ompt_sync_region_taskwait) {
    if (!begins && task->children != nullptr) task->children->finished.acquire(inside.thread);
  } else if (kind != ompt_sync_region_taskgroup) {
    on_barrier(inside.thread, *task, begins);
  } else if (begins) {
    task->group = create<TaskGroup>(task->group);
  } else if (task->group != nullptr) {
    task->group->finished.acquire(inside.thread);
    drop(std::exchange(task->group, hold(task->group->outer)));
  }
}

// A group's reductions are combined between the end of the wait and the end of the group.
void on_sync_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t*, ompt_data_t* data,
                  const void*) {
  if (kind != ompt_sync_region_taskgroup || endpoint != ompt_scope_end) return;
  const auto* task = object_in<Task>(data);
  if (task != nullptr && task->group != nullptr) task->group->finished.acquire(InRuntime().thread);
}

void on_task_create(ompt_data_t* parent_data, const ompt_frame_t*, ompt_data_t* data, int flags, int, const void*) {
  auto* parent = object_in<Task>(parent_data);
  data->ptr = nullptr;
  if (parent == nullptr || (flags & ompt_task_taskwait) != 0) return;
  const InRuntime inside;
  if (parent->children == nullptr) parent->children = create<Siblings>();
  auto* task = create<Task>();
  task->region = hold(parent->region);
  task->barrier = parent->barrier;
  task->group = hold(parent->group);
  task->siblings = hold(parent->children);
  task->ready.release(inside.thread);
  data->ptr = task;
}

void on_dependences(ompt_data_t* data, const ompt_dependence_t* clauses, int count) {
  auto* task = object_in<Task>(data);
  if (task == nullptr || task->siblings == nullptr) return;
  const InRuntime inside;
  for (const ompt_dependence_t& clause : std::span(clauses, count)) {
    const ompt_dependence_type_t type = clause.dependence_type;
    if (type == ompt_dependence_type_source || type == ompt_dependence_type_sink) continue;
    if (type == ompt_dependence_type_out_all_memory || type == ompt_dependence_type_inout_all_memory) {
      task->uses_all_memory = true;
      continue;
    }
    Dependence*& dependence = task->siblings->dependences[clause.variable.value + 1];  // a key is never zero
    if (dependence == nullptr) dependence = create<Dependence>();
    task->uses.push_back({dependence, type != ompt_dependence_type_in});
  }
}

void resume(Thread& thread, Task& task) {
  task.ready.acquire(thread);
  if (std::exchange(task.started, true)) return;
  if (task.uses_all_memory) task.siblings->finished.acquire(thread);
  if (!task.uses.empty()) task.siblings->all_memory.acquire(thread);
  for (const Task::Use& use : task.uses) {
    use.dependence->writers.acquire(thread);
    if (use.writes) use.dependence->readers.acquire(thread);
  }
}

void finish(Thread& thread, Task& task) {
  task.region->barriers[task.barrier].release(thread);
  if (task.siblings != nullptr) task.siblings->finished.release(thread);
  if (task.uses_all_memory) task.siblings->all_memory.release(thread);
  if (task.group != nullptr) task.group->finished.release(thread);
  for (const Task::Use& use : task.uses)
    (use.writes ? use.dependence->writers : use.dependence->readers).release(thread);
}

// libomp reuses the memory of the current task for another thread's, and for a taskloop fills it in by itself.
void renew_task_memory() {
  void* memory = nullptr;
  usize size = 0;
  get_task_memory(&memory, &size, 0);
  if (memory != nullptr) renew({address_of(memory), address_of(memory) + size});
}

// The end of a "taskwait depend", or of the wait of an undeferred task.
void acquire_finished_children(Thread& thread) {
  ompt_data_t* data = nullptr;
  get_task_info(0, nullptr, &data, nullptr, nullptr, nullptr);
  const auto* task = object_in<Task>(data);
  if (task != nullptr && task->children != nullptr) task->children->finished.acquire(thread);
}

void on_task_schedule(ompt_data_t* prior_data, ompt_task_status_t status, ompt_data_t* next_data) {
  const InRuntime inside;
  if (status == ompt_taskwait_complete) return acquire_finished_children(inside.thread);
  if (auto* prior = object_in<Task>(prior_data)) {
    if (status == ompt_task_switch || status == ompt_task_yield) {
      prior->ready.release(inside.thread);
    } else {
      finish(inside.thread, *prior);
    }
    if (status == ompt_task_complete || status == ompt_task_detach) renew_task_memory();
    const bool ended = status == ompt_task_complete || status == ompt_task_cancel || status == ompt_task_late_fulfill;
    if (ended) end_task(prior_data);
  }
  if (auto* next = object_in<Task>(next_data)) resume(inside.thread, *next);
}

int initialize(ompt_function_lookup_t look_up, int /*device*/, ompt_data_t* /*tool*/) {
  get_task_info = reinterpret_cast<ompt_get_task_info_t>(look_up("ompt_get_task_info"));
  get_task_memory = reinterpret_cast<ompt_get_task_memory_t>(look_up("ompt_get_task_memory"));
  const auto set_callback = reinterpret_cast<ompt_set_callback_t>(look_up("ompt_set_callback"));
  const auto on = [&](ompt_callbacks_t event, auto* callback) {
    set_callback(event, reinterpret_cast<ompt_callback_t>(callback));
  };
  on(ompt_callback_parallel_begin, on_parallel_begin);
  on(ompt_callback_parallel_end, on_parallel_end);
  on(ompt_callback_implicit_task, on_implicit_task);
  on(ompt_callback_sync_region, on_sync_region);
  on(ompt_callback_sync_region_wait, on_sync_wait);
  on(ompt_callback_task_create, on_task_create);
  on(ompt_callback_dependences, on_dependences);
  on(ompt_callback_task_schedule, on_task_schedule);
  return 1;
}

constinit ompt_start_tool_result_t tool{initialize, [](ompt_data_t*) {}, {}};

}  // namespace

OMNISAN_EXPORT ompt_start_tool_result_t* ompt_start_tool(unsigned /*version*/, const char* /*runtime*/) {
  return &tool;
}

}  // namespace omnisan
